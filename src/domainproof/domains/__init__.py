"""Registered domains and their life: polling, re-checks and history."""
