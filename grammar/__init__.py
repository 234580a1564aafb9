"""Text to formulas."""
