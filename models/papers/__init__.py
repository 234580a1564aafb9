"""The models of the thesis that have functions for parts, and no weights. `kamp.papers` offers them."""
