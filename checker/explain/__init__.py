"""Why a word is accepted or rejected: one module for each logic."""
