"""One file per incident: its staging, its twins and their truth."""
