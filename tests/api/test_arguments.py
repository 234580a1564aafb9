"""Every argument of every public call, given a value of the wrong type."""

import inspect

import pytest

import kamp
from kamp import papers

LANGUAGE = kamp.define("G(a -> F b)")
COUNTING = kamp.define("#a > #b")
NET = kamp.load_model("example:majority")
CIRCUIT = kamp.Circuit.parse("X X AND & &1")
EVALUATOR = papers.CircuitEvaluator(1)
REPORT = kamp.validate(NET, "#1 >= #0", 3)
EDGES = [("p", "x > 0", "p")]
AUTOMATON = papers.SymbolicAutomaton(EDGES, "p", "p")
PARTS = ("ab", lambda *given: given, [], bool)
GENERALISED = papers.GeneralisedTransformer(*PARTS)

CALLS = [
    (kamp.define, "F a"),
    (kamp.load, "defs.kamp"),
    (kamp.load_model, "m"),
    (kamp.dataset, COUNTING, "folder"),
    (kamp.extract, LANGUAGE.compile("masked-uhat")),
    (kamp.verify, NET, "#1 > #0"),
    (kamp.validate, NET, "#1 > #0", 3),
    (kamp.train, COUNTING),
    (kamp.Language, None),
    (LANGUAGE.to, "fom"),
    (LANGUAGE.satisfiable,),
    (LANGUAGE.equivalent, "F a"),
    (LANGUAGE.issubset, "F a"),
    (LANGUAGE.dfa,),
    (LANGUAGE.count, 2),
    (LANGUAGE.words, 2),
    (LANGUAGE.sample, 2),
    (LANGUAGE.compile,),
    (LANGUAGE.circuit, 2),
    (LANGUAGE.show,),
    (LANGUAGE.explain("a").plot, "p.png"),
    (COUNTING.normal_form,),
    (COUNTING.fooling_pair,),
    (NET.using,),
    (NET.quantize,),
    (NET.disagreement, NET),
    (NET.circuit, 2),
    (NET.save, "m"),
    (NET.inspect().save, "m.html"),
    (kamp.Circuit.parse, "X"),
    (CIRCUIT.serialize,),
    (REPORT.explain,),
    (REPORT.save, "r.html"),
    (papers.CircuitEvaluator, 1),
    (EVALUATOR.following, CIRCUIT),
    (EVALUATOR.following(CIRCUIT).advice, 2),
    (EVALUATOR.with_advice, "F a"),
    (papers.GeneralisedTransformer, *PARTS),
    (GENERALISED.circuit, 1),
    (papers.SymbolicAutomaton, EDGES, "p", "p"),
    (papers.SymbolicAutomaton.from_language, "G(x > 0)"),
    (AUTOMATON.satisfiable,),
    (AUTOMATON.differs_from_double,),
    (papers.WholeWordTransformer, bool),
    (papers.number_sizes, [2]),
    (papers.number_sizes([2]).plot, "p.png"),
]


def wrong_values(parameter):
    kind = parameter.annotation
    yield from (object(), [object()], 2j)
    if "None" not in kind and "Marker" not in kind and not kind.startswith("object"):
        yield None
    if kind.split(" |")[0] in ("bool", "int", "float", "Progress"):
        yield "no"
    if not any(name in kind for name in ("Iterable", "Vocabulary", "object")):
        yield []


@pytest.mark.parametrize("call", CALLS, ids=lambda call: call[0].__qualname__)
def test_a_wrong_type_is_a_usage_error(call, tmp_path, monkeypatch):
    function, *good = call
    if function is kamp.train:
        pytest.importorskip("torch")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "defs.kamp").write_text("language f = F a\n")
    NET.save("m")
    signature, missed = inspect.signature(function), []
    for name, parameter in signature.parameters.items():
        for value in wrong_values(parameter):
            if (function, name, type(value)) == (kamp.validate, "model", list):
                continue  # A list of models gives a report for each, even for one that cannot run.
            try:
                function(**signature.bind(*good).arguments | {name: value})
                missed.append((name, value, "accepted"))
            except kamp.UsageError:
                pass
            except Exception as error:
                missed.append((name, value, repr(error)))
    assert missed == []


@pytest.mark.parametrize("recogniser", [LANGUAGE, LANGUAGE.dfa(), NET, CIRCUIT, AUTOMATON, GENERALISED])
@pytest.mark.parametrize("value", [None, object(), [object()], 2j])
def test_what_is_no_word_is_a_word_error(recogniser, value):
    methods = ("accepts", "accepts_many", "positions", "explain", "logits", "encode", "evaluate", "run")
    for method in filter(None, (getattr(recogniser, name, None) for name in methods)):
        with pytest.raises(kamp.WordError):
            method(value)


def test_from_torch_takes_only_modules():
    pytest.importorskip("torch")
    with pytest.raises(kamp.UsageError, match="not str"):
        kamp.from_torch("encoder.pt", alphabet="ab")


def test_returned_types_can_be_named():
    values = [
        *(
            COUNTING.fooling_pair(),
            LANGUAGE.explain("a").violations[0],
            REPORT.total,
            REPORT.counterexamples[0],
        ),
        *(NET.inspect(), NET.disagreement(NET), EVALUATOR.following(CIRCUIT), papers.number_sizes([2])),
    ]
    assert all(getattr(kamp.results, type(value).__name__) is type(value) for value in values)
