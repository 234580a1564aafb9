"""sentil and rtamt behind one interface. Parsing and loading happen here, outside the timed job.

Both compute a robustness for each position, which is positive where a formula with strict comparisons holds.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import rtamt
import sentil
from numpy.typing import NDArray

Columns = Mapping[str, NDArray[Any]]


class Sentil:
    name = "sentil"

    def __init__(self, formula: str, traces: Sequence[Columns]) -> None:
        self.formula = sentil.Formula.parse(formula)
        self.traces = [
            sentil.Trace(
                np.arange(length(trace), dtype=float), {k: v.astype(float) for k, v in trace.items()}
            )
            for trace in traces
        ]

    def run(self) -> list[Any]:
        return [self.formula.robustness_signal(trace) for trace in self.traces]

    def robustness(self) -> NDArray[np.float64]:
        """One row a trace."""
        return np.array(self.run())


class Rtamt:
    name = "rtamt"

    def __init__(self, formula: str, traces: Sequence[Columns]) -> None:
        self.specification = rtamt.StlDiscreteTimeOfflineSpecification()
        for field in traces[0]:
            self.specification.declare_var(field, "float")
        self.specification.spec = formula
        self.specification.parse()
        self.traces = [
            {"time": list(range(length(trace))), **{k: v.astype(float).tolist() for k, v in trace.items()}}
            for trace in traces
        ]

    def run(self) -> list[Any]:
        return [self.specification.evaluate(trace) for trace in self.traces]

    def robustness(self) -> NDArray[np.float64]:
        """One row a trace."""
        return np.array(self.run())[:, :, 1]


Peer = Callable[[str, Sequence[Columns]], Sentil | Rtamt]


def length(trace: Columns) -> int:
    return len(next(iter(trace.values())))
