"""One module to each format of host list. Each turns numbered lines into entries."""
