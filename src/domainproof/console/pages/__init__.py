"""The console's pages and the forms on them, one module per subject."""
