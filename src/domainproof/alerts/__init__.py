"""Telling people what needs them: in the feed, by mail and at Apprise URLs."""
