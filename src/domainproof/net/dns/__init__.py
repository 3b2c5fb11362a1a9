"""The DNS client: resolvers, authoritative name servers, and good manners towards both."""
