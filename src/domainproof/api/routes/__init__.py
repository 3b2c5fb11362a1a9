"""One module of routes per subject, each with its request and reply models."""
