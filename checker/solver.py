"""Z3 under a deadline. Each solver has a context of its own, so that threads do not share one."""

from __future__ import annotations

from typing import Any

import z3

from ..logics.deadline import Deadline
from ..logics.errors import LimitError

_LONGEST_WAIT = 2**31 - 1


class Solver:
    """Build terms with `ctx=solver.context`. `z3` is the solver itself, for `add`, `push` and `pop`."""

    def __init__(self, deadline: Deadline, logic: str | None = None, seed: int = 0) -> None:
        self.deadline = deadline
        self.context = z3.Context()
        self.z3 = z3.Solver(ctx=self.context) if logic is None else z3.SolverFor(logic, ctx=self.context)
        self.z3.set("random_seed", seed)

    def solve(self, *assumptions: Any) -> Any:
        """A model, or None if there is none. Raises `OutOfTime`, or `LimitError` if Z3 gives up."""
        self.deadline.check()
        self.z3.set("timeout", int(min(self.deadline.remaining() * 1000 + 2, _LONGEST_WAIT)))
        try:
            outcome = self.z3.check(*assumptions)
            reason = self.z3.reason_unknown() if outcome == z3.unknown else None
        except z3.Z3Exception as error:
            reason = str(error)
        if reason is None:
            return self.z3.model() if outcome == z3.sat else None
        self.deadline.check()
        if "timeout" in reason:
            raise self.deadline.expired()
        # Z3 takes Ctrl-C for itself while it works.
        if "interrupt" in reason or "cancel" in reason:
            raise KeyboardInterrupt
        raise LimitError(f"the solver gave up: {reason}")
