"""Formulas as immutable shared graphs, their printing, and the words they speak of."""
