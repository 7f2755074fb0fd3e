"""The web viewer: JSON documents, and one page that shows them from a server or from a single file."""
