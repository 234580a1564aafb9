"""Running a fixed-point network on all vectors of counts at once."""
