"""The schema, migrations, leases and the encryption of secrets."""
