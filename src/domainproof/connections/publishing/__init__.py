"""Publishing and withdrawing records through a connection."""
