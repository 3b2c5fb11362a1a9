"""Checkers in other networks: asking them, counting their answers, and being one."""
