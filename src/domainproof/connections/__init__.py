"""Connected accounts at DNS providers, and the records that we publish through them."""
