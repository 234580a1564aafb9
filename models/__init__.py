"""Recognisers that are not formulas: what they are, how they run, and their files."""
