"""GitHub repositories, which a scope may link."""
