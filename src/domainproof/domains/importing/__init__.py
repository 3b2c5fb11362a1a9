"""Reads lists of hosts as people and tools save them."""
