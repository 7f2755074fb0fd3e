"""The process that carries out effects, and its handle in the gateway."""
