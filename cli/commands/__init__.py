"""One module for each command or family of commands."""

COMMANDS = {
    "check": "check",
    "explain": "explain",
    "show": "show",
    "normal": "show",
    "test": "definitions",
    "catalog": "definitions",
}
"""Each command, and the module here that defines it. A module loads when it is needed."""
