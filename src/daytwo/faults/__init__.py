"""One file per fault injection."""
