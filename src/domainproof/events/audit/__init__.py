"""The audit log: who changed what, and which runs were refused."""
