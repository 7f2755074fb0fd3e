"""`daytwo serve`: takes an agent that is configured once, and waits to be paged, through a suite."""
