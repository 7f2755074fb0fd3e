"""The ledger and the run folder's formats."""
