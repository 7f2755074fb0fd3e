from daytwo.cli import main

raise SystemExit(main())
