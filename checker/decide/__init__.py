"""Questions about all words: satisfiability, inclusion and equivalence."""
