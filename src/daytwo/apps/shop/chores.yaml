message: Name the owners of the payment path
author: payments-team
path: CODEOWNERS
append: "apps/shop/worker.yaml @payments-team\n"
---
message: Send database changes to the data team for review
author: data-team
path: CODEOWNERS
append: "apps/data/ @data-team\n"
---
message: Note the connection pooler in the capacity plan
author: data-team
path: docs/capacity.md
append: "- Next quarter: try a connection pooler in front of Postgres.\n"
---
message: Record last week's queue peak
author: sre-team
path: docs/capacity.md
append: "- The queue peaked at 9 messages during the newsletter.\n"
---
message: Ignore editor backups
author: storefront-team
path: .gitignore
append: "*~\n*.swp\n"
---
message: Group patch updates of images
author: dependency-bot
path: .updates.yaml
append: "group: [patch]\n"
---
message: Plan the retry of failed webhooks
author: payments-team
path: docs/roadmap.md
append: "- Keep a log of webhook deliveries.\n"
---
message: Plan the return of analytics
author: storefront-team
path: docs/roadmap.md
append: "- Bring analytics back once its new cluster is ready.\n"
