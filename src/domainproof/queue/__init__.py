"""The database as a queue: leases, lanes and the worker."""
