"""Domain Connect, the synchronous flow: the owner approves our record at their own DNS provider."""
