import json
import random
from fractions import Fraction

import numpy as np
import pytest
import safetensors.numpy

import kamp
from kamp.logics.predicates import Periodic, Registered
from kamp.models.transformer.encoding import Holds, Power
from kamp.models.transformer.inputs import Inputs
from tests import networks

WORDS = ["", "a", "abba", "bbbab"]


@pytest.fixture
def saved(tmp_path):
    inputs = Inputs(("a", "b"), end=True, features=(Power(index=2), Holds(Periodic(3, 1))))
    model = kamp.Transformer(networks.network(random.Random(0), inputs, weights=(Fraction(1, 3), -1, 10**40)))
    model.save(tmp_path / "m")
    return model, tmp_path / "m"


def rewrite(path, change):
    with safetensors.safe_open(path, "numpy") as file:
        header = json.loads(file.metadata()["kamp"])
    tensors = safetensors.numpy.load_file(path)
    change(header, tensors)
    safetensors.numpy.save_file(tensors, path, {"kamp": json.dumps(header)})


def test_rational_weights_stay_exact(saved):
    model, path = saved
    assert kamp.load_model(path).logits(WORDS) == model.logits(WORDS)


def test_floats_and_norms(tmp_path):
    model = kamp.Transformer(
        networks.network(random.Random(0), kinds=("soft",), norm=True, weights=(0.1, -0.7))
    )
    model.save(tmp_path / "m")
    assert kamp.load_model(tmp_path / "m").logits(WORDS) == model.logits(WORDS)


def test_a_python_predicate_is_given_again(tmp_path):
    def square(i, n):
        return i in (0, 1, 4)

    inputs = Inputs(("a", "b"), end=True, features=(Holds(Registered("square", square)),))
    model = kamp.Transformer(networks.network(random.Random(0), inputs))
    model.save(tmp_path / "m")
    with pytest.raises(kamp.FileError, match="predicates="):
        kamp.load_model(tmp_path / "m")
    assert kamp.load_model(tmp_path / "m", predicates={"square": square}).logits(WORDS) == model.logits(WORDS)


def test_truncated_and_foreign_files(saved):
    _, path = saved
    whole = path.read_bytes()
    for data in (b"", whole[:5], whole[:200], whole[:-1], b"\x80\x04 a pickle"):
        path.write_bytes(data)
        with pytest.raises(kamp.FileError, match="no kamp model, or is cut short"):
            kamp.load_model(path)
    safetensors.numpy.save_file({"w": np.zeros(2)}, path)
    with pytest.raises(kamp.FileError, match="kamp did not write it"):
        kamp.load_model(path)
    with pytest.raises(kamp.FileError, match="cannot read"):
        kamp.load_model(path.with_name("missing"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda h, t: h.update(version=2), "version 2.*Update kamp"),
        (lambda h, t: h.pop("layers"), "'layers' is missing"),
        (lambda h, t: h["layers"][0]["attention"]["heads"][0].update(kind="odd"), "no attention of the kind"),
        (lambda h, t: h["readout"].update(inputs=10**12), "wider than"),
        (lambda h, t: h["inputs"]["features"][0].update(index=10**9), "exponent"),
        (lambda h, t: h["inputs"].update(start="no"), "expected bool"),
        (lambda h, t: t.update({"embedding.rows": t["embedding.rows"] + 9}), "outside its map"),
        (lambda h, t: t.update({"embedding.rows": t["embedding.rows"] * 0.5}), "not of the type I64"),
        (lambda h, t: t.update({"embedding.ratios": np.frombuffer(b"1e999999999", np.uint8)}), "no ratio"),
    ],
)
def test_damaged_files(saved, change, message):
    rewrite(saved[1], change)
    with pytest.raises(kamp.FileError, match=message):
        kamp.load_model(saved[1])
