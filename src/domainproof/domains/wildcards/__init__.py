"""Wildcard domains, and the hosts that are verified on their proof."""
