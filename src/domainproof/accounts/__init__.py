"""Organizations, their members, and how callers prove who they are."""
