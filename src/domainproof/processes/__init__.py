"""Starting the operator's own programs, and making sure that they end."""
