"""The only code that reaches a host named by a user."""
