"""DNS providers: recognize one by its name servers, and publish a TXT value through its API."""
