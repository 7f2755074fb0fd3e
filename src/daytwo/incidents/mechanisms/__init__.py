"""The ways to break a company, one to a file. None knows a service by its name."""
