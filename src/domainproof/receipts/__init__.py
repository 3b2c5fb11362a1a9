"""Signed statements of what was proven and allowed, which anyone can check offline."""
