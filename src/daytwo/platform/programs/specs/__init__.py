"""One file for each real program. A stage loads them before all else, so they import little."""
