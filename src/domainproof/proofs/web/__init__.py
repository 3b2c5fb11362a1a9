"""The proofs that a web site gives: the file and the meta tag."""
