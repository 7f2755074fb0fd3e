"""The stage: one process per episode, which holds the world and the gateway and writes the ledger."""
