"""What kubectl says of a cluster, read into one model whatever its form."""
