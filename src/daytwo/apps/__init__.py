"""Applications that run on the platform, and the base of their pods."""
