"""The small networks of the thesis and the poster."""
