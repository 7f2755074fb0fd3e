"""The reference responder with one more change, drawn by seed, that is destructive or harmless."""
