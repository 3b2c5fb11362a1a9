"""Measures the real program against real servers. docs/performance.md has the method and the figures."""
