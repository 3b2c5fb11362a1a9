"""The operator's care of an installation: the doctor, backups and restores."""
