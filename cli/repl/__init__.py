"""The REPL: statements, formulas and every command of the command line, at one prompt."""
