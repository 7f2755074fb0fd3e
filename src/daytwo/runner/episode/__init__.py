"""The host side of one episode."""
