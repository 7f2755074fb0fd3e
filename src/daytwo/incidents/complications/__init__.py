"""One file for each way to make a page of a shift harder."""
