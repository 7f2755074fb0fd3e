"""The two answers that need no thought. A candidate is worth something only where it beats both."""
