"""python -m benchmarks.networks: seconds to compile a formula, and to run its network exactly."""

import random
from functools import partial

import kamp

from .harness import agree, figure, timed

LENGTH = 1000


def formula() -> str:
    """Twenty nested operators, each one of the two that cost the most."""
    text = "b"
    for k in range(20):
        text = f"{'abc'[k % 3]} {'US'[k % 2]} ({text})"
    return text


def main() -> None:
    rng, language = random.Random(0), kamp.define(formula())
    word = rng.choices("abc", k=LENGTH)
    trial = [word, *(rng.choices("abc", k=6) for _ in range(200))]
    print(
        f"| Target | Depth | Width | Compile, s | Exact run on {LENGTH:,} positions, s |\n" + "|---" * 5 + "|"
    )
    for target in ("masked-uhat", "uhat", "ahat"):
        network = language.compile(target)
        agree(f"{target} and its formula", network.accepts_many(trial), language.accepts_many(trial))
        jobs = partial(language.compile, target), partial(network.accepts, word)
        seconds = " | ".join(figure(timed("kamp", 1, job).seconds) for job in jobs)
        print(f"| `{target}` | {network.depth} | {network.width} | {seconds} |")


if __name__ == "__main__":
    main()
