"""Each module measures one subject: `measure(bench)` returns its table."""
