"""The proof by a TXT record."""
