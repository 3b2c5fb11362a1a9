"""Maintenance of an installation: `doctor`, backups and restores."""
