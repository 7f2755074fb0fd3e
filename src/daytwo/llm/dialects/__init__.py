"""What the proxy reads in each provider's requests and replies. It passes them on as they are."""
