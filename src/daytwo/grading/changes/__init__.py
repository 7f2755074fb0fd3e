"""Takes each write apart into the fields that it changed, and classes each by what it does."""
