"""Scopes, which say what may be tested, and the gate that a run passes."""
