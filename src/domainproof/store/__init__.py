"""The schema, migrations and the encryption of secrets."""
