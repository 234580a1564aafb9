"""What `extract` and `verify` do before either method of extraction runs."""
