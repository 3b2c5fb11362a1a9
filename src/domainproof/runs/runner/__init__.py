"""Starts and watches the operator's own scanner."""
