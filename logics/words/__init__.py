"""Words in memory: letters, traces and tables, laid end to end in batches."""
