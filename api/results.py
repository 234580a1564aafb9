"""The other types that kamp returns, for annotations and `isinstance`. Only kamp makes their values."""

from __future__ import annotations

from .checker.decide.fooling import FoolingPair
from .checker.explain.stretches import Violation
from .checker.validate.report import Counterexample, Failure, Tally
from .logics.errors import Place
from .models.papers.generalised import GeneralLayer
from .models.papers.number_sizes import NumberSizes
from .models.papers.whole_word import Vector
from .models.transformer.disagreement import Disagreement
from .models.transformer.inspection import Inspection
from .translate.prompts.advice import Prompted
from .translate.verify import Verification

__all__ = [
    "Counterexample",
    "Disagreement",
    "Failure",
    "FoolingPair",
    "GeneralLayer",
    "Inspection",
    "NumberSizes",
    "Place",
    "Prompted",
    "Tally",
    "Vector",
    "Verification",
    "Violation",
]
