"""How people sign in to the console: passwords, one-time links and sessions."""
