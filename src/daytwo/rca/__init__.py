"""Root-cause analysis of logs, its store and its benchmark."""
