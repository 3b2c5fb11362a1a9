"""`domainproof demo`: the real daemon, in a small internet of its own on loopback."""
