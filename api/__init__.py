"""Languages of words and time series, defined by formulas, and the transformers that recognise them."""

from .language import Language, define, load
from .logics.errors import (
    FileError,
    FormulaError,
    KampError,
    KampWarning,
    LimitError,
    ParseError,
    SortError,
    UnknownNameError,
    UnsupportedError,
    UsageError,
    WordError,
)

__version__ = "0.1.0"

__all__ = [
    "FileError",
    "FormulaError",
    "KampError",
    "KampWarning",
    "Language",
    "LimitError",
    "ParseError",
    "SortError",
    "UnknownNameError",
    "UnsupportedError",
    "UsageError",
    "WordError",
    "define",
    "load",
]
