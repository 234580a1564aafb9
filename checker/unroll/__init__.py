"""Sentences at one length: as quantifier-free formulas, and as problems for the solver."""
