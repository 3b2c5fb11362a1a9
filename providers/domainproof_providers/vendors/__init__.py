"""One module per provider, named after its id and defining `PROVIDER`. The registry finds them."""
