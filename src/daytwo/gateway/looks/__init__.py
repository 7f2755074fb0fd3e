"""The look tools, by the part of the world that each reads."""
