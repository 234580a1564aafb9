"""Deciding w ⊨ φ, and questions about whole languages."""
