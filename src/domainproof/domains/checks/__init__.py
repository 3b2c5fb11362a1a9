"""The way of a check: when it is due, what it means, and how it is stored."""
