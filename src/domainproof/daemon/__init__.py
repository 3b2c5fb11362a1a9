"""Runs the background work, as a service or once for cron."""
