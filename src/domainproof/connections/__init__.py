"""Connected accounts at DNS providers and GitHub, and the records that we publish through them."""
