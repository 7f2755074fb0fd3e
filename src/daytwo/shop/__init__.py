"""The application that breaks. Each module here that has a `main` runs as a pod."""
