"""Runs: the gate that they pass, their findings, and the command that performs them."""
