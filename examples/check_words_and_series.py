"""Check words against a formula, and a price series against two rules."""

from pathlib import Path

import kamp

answered = kamp.define("G(req -> F[1,2] ack)")
logs = ["req ack", "req wait ack", "req wait wait ack"]
for log, accepted in zip(logs, answered.accepts_many(logs), strict=True):
    print(f"{log}: {'answered in time' if accepted else 'late'}")

prices = Path(__file__).with_name("prices.csv")
print("always positive:", kamp.define("G price > 0").accepts(prices))

steady = kamp.define("G(X true -> price[1] >= 0.99*price)")
print(steady.explain(prices))
