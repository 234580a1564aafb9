"""Transformers: what they are, how they run, and their files. Nothing here knows what a formula means."""
