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
    "extract": "extraction",
    "verify": "extraction",
    "test": "definitions",
    "catalog": "definitions",
}
"""Each command, and the module here that defines it. A module loads when it is needed."""
