"""Tools for the arrows that start from a formula."""
