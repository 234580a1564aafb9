"""Boolean and threshold circuits: what they are, how they are built, run, written and drawn."""
