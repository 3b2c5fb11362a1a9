"""Background work, for the daemon and for cron."""
