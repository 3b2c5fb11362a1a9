"""DNSSEC chains (RFC 9102), which show a third party that a zone signed a TXT record."""
