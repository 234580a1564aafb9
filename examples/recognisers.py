"""Models with a fault each, for `kamp validate examples/recognisers.py:NAME LANG`."""


def brackets(word):
    """Dyck-1 over a and b, by a counter that cannot pass 15."""
    depth = 0
    for letter in word:
        depth = min(depth + 1, 15) if letter == "a" else depth - 1
        if depth < 0:
            return False
    return depth == 0


def doubling(numbers):
    """Each number is more than twice the one before, but with <= for <."""
    return all(2 * numbers[k] <= numbers[k + 1] for k in range(len(numbers) - 1))
