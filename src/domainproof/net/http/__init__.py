"""The HTTP clients: proof fetches, webhook deliveries and calls to providers."""
