"""One module for each command or family of commands."""

COMMANDS = {
    "check": "check",
    "explain": "explain",
    "show": "show",
    "normal": "show",
    "convert": "show",
    "sat": "questions",
    "equiv": "questions",
    "subset": "questions",
    "dfa": "questions",
    "fool": "questions",
    "words": "words",
    "compile": "models",
    "run": "models",
    "inspect": "models",
    "train": "extraction",
    "quantize": "extraction",
    "extract": "extraction",
    "verify": "extraction",
    "validate": "validate",
    "dataset": "dataset",
    "circuit": "circuit",
    "test": "definitions",
    "catalog": "definitions",
}
"""Each command, and the module here that defines it. A module loads when it is needed."""
