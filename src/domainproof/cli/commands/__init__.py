"""One module per group of commands, each with a Typer `app`. cli/app.py lists them."""
