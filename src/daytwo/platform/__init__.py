"""A place where any application can run. It names none, and knows no incident."""
