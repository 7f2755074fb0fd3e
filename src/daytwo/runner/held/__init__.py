"""Episodes held open for a candidate that daytwo does not start: a person, or the caller's code."""
