"""Browser flows and the grants that they give."""
