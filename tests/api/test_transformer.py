import random
from concurrent.futures import ThreadPoolExecutor

import pytest

import kamp
from kamp.models.transformer import affine
from tests import generate, networks


@pytest.mark.filterwarnings("ignore::kamp.KampWarning")
def test_threads_may_share_a_model():
    language, words = kamp.define("catalog:dyck1"), generate.all_words("ab", 6)
    shared, alone = language.compile(), language.compile()
    jobs = [
        lambda model: model.logits(words),
        lambda model: model.using("float32").logits(words),
        lambda model: model.quantize(8, 4).logits(words),
        lambda model: repr(model.inspect("abab")),
    ]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda job: job(shared), jobs * 2)) == [job(alone) for job in jobs] * 2


def test_disagreement_runs_each_model_in_its_number_type():
    text = "100000001*#a > 100000000*#b"
    model = kamp.define(text, alphabet="ab").compile()
    assert model.disagreement(kamp.define(text, alphabet="ba").compile()).differing == 0
    rough = model.using("float32", unchecked=True)
    word = model.disagreement(rough).word
    assert model.accepts(word) != rough.accepts(word)


def test_a_deep_or_wide_network_is_refused_before_it_runs(monkeypatch):
    model = kamp.define("X " * 100 + "a", alphabet="ab").compile("masked-uhat")
    with pytest.raises(kamp.LimitError, match=r"running the model on 1,000 positions.*--max-work"):
        model.using("float32", max_work=1e6).accepts("a" * 1000)
    monkeypatch.setattr(affine, "MAX_DENSE", 1)
    with pytest.raises(kamp.LimitError, match="a matrix of"):
        model.using("float32").accepts("a")


def test_an_overflow_is_no_verdict():
    network = networks.network(random.Random(0), kinds=("soft",), weights=(1e200, -1e200))
    for look in (kamp.Transformer(network).accepts, kamp.Transformer(network).inspect):
        with pytest.raises(kamp.ModelError, match="overflows"):
            look("ab")


def test_a_number_type_without_a_promise_has_no_model():
    majority = kamp.load_model("example:majority")
    with pytest.raises(kamp.GuaranteeError, match=r"right for no length\. Use the number type exact"):
        majority.using("float32")
    assert majority.using("float32", unchecked=True).max_length is None
