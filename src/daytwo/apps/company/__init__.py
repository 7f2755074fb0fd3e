"""A generated commerce company: many services round the shop's order path, all drawn from one seed."""
