"""Host names, tokens and the three checks. Knows no database."""
