"""Model providers, prices, budgets and metering."""
