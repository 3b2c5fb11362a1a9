"""Scopes, which say what may be tested."""
