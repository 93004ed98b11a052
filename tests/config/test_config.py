import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import extractml
from extractml.config.loading import load_config
from extractml.config.yaml_text import Document, dump
from extractml.errors import InputError

HEAD = "dataset: t.csv\nfactors: [a, b]\nresponses: [y]\n"


@pytest.fixture
def load(tmp_path):
    def load(text, *overrides):
        (tmp_path / "s.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_config(tmp_path / "s.yaml", overrides)

    return load


def test_three_keys_are_enough(load, tmp_path):
    config = load(HEAD)
    assert (config.name, list(config.models)) == ("s", ["mean", "rsm", "gp", "lssvm", "ann"])
    assert config.dataset.path == str(tmp_path / "t.csv")


def test_yaml_values_mean_what_they_say():
    assert Document.parse("[1e-3, no, 1:40, on, 010, 2024-01-02, true, '5', ~]", "").value == [
        *(0.001, "no", "1:40", "on", "010", "2024-01-02", True, "5", None)
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (HEAD + "validaton: {}", ["line 4", "validaton", "'validation'"]),
        (HEAD + "models:\n  m:\n    family: rsm\n    ordre: cubic", ["line 7", "models.m.ordre", "'order'"]),
        (HEAD + "models:\n  m: {family: rms}", ["line 5", "models.m.family", "'rsm'"]),
        (HEAD + "models:\n  m: {order: cubic}", ["models.m", "family"]),
        (HEAD + "models:\n  m: {family: rsm, order: square}", ["models.m.order", "'quadratic'", "'square'"]),
        (HEAD + "models:\n  m: {family: rsm, terms: [a, 'a:c']}", ["line 5", "a:c"]),
        (HEAD + "models:\n  m: {family: lssvm, tuner: {method: ga, a: 3}}", ["models.m.tuner", "ifoa"]),
        (HEAD + "models:\n  m: {family: lssvm, tuner: {method: ga, population: 9000, generations: 9000}}", ["limit"]),
        (HEAD + "models:\n  best: {family: mean}", ["models.best"]),
        (HEAD + "seed: 1\nseed: 2", ["line 5", "repeated from line 4"]),
        (HEAD + "seed: many", ["line 4", "integer", "'many'"]),
        (HEAD + "optimize:\n  goals:\n    yy: maximize", ["line 6", "'y'"]),
        (HEAD + "validation:\n\tscheme: none", ["line 5", "tabs"]),
        (HEAD + "optimize: {fixed: {a:6}}", ["line 4", "space after the colon"]),
        (HEAD + "optimize: {fixed: {a: 5,5}}", ["line 4", "decimal point"]),
        (HEAD + "optimize: {goals: {a: {importance: 2}}}", ["optimize.goals.a", "goal: minimize"]),
        (HEAD + "optimize: {constraints: [a + b <= 9]}", ["at_most"]),
        ("name:\xa0a\n" + HEAD, ["no-break"]),
        (HEAD + "name: [a", ["line 4"]),
        ("dataset: t.csv\nfactors: [a]", ["responses", "missing"]),
        ("factors: [a, a]\nresponses: [y]", ["line 1", "twice"]),
        ("factors: [a]\nresponses: [a]", ["responses.a", "factor"]),
        ('dataset: "C:\\Users\\me\\t.csv"', ["line 1", "backslash"]),
        ('dataset: "C:\\temp\\new.csv"', ["line 1", "backslash"]),
        ("", ["dataset, factors and responses"]),
        ("name: 60 °C".encode("cp1252"), ["UTF-8"]),
        ("a: &a [*a]", ["aliases"]),
        ("[" * 5000, ["deep"]),
        ("#" * 1_000_001, ["1,000,000 bytes"]),
        ("a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}, *a{i}]\n" for i in range(25)), ["aliases"]),
    ],
    ids=lambda value: repr(value)[-30:],
)
def test_a_fault_names_its_file_place_and_mend(load, text, words):
    with pytest.raises(InputError) as error:
        load(text)
    assert [word for word in ["s.yaml", *words] if word not in str(error.value)] == []


def test_tags_build_no_objects(load):
    assert load(HEAD + "name: !!python/name:os.system x").name == "x"


def test_aliases_and_merges_share_settings(load):
    config = load(
        HEAD + "models:\n  a: &base {family: lssvm, gamma: 5}\n  b: {<<: *base, gamma: 7}", "models.a.sigma2=2"
    )
    assert [(spec.gamma, spec.sigma2) for spec in config.models.values()] == [(5, 2), (7, None)]


def test_set_reaches_into_short_forms_and_defaults(load):
    config = load(
        HEAD, "dataset.sheet=Runs", "factors.a.step=0.5", "models.rsm.order=cubic", "optimize.bounds.b=[1, 2]"
    )
    assert (config.dataset.sheet, config.factors["a"].step, config.models["rsm"].order) == ("Runs", 0.5, "cubic")
    assert (config.optimize.bounds, len(config.models)) == ({"b": (1, 2)}, 5)


@pytest.mark.parametrize(("override", "word"), [("seed", "key=value"), ("validation.fold=3", "overrides=.*'folds'")])
def test_a_bad_set_says_so(load, override, word):
    with pytest.raises(InputError, match=word):
        load(HEAD, override)


@given(
    st.dictionaries(
        st.text(st.characters(categories="LNPS"), min_size=1).filter("<<".__ne__),
        st.one_of(
            st.text(st.characters(categories="LNPS")),
            st.sampled_from(["1e3", "no", "NULL", "1:40", "+.5"]),
            st.floats(allow_nan=False, allow_infinity=False),
            st.integers(-(10**20), 10**20),
            st.booleans(),
            st.none(),
        ),
    )
)
def test_what_is_dumped_reads_back(value):
    assert Document.parse(dump(value), "").value == value


def test_every_bundled_config_survives_being_stored(root, load):
    for path in (root / "configs").glob("*.yaml"):
        config = load_config(path)
        assert load(dump(config.model_dump(mode="json", exclude_none=True))) == config


def test_the_schema_accepts_the_bundled_configs_and_refuses_a_typo(root, cli):
    from jsonschema import Draft202012Validator

    schema = json.loads(cli("schema").out)
    assert schema == extractml.schema()
    assert "fraction" in schema["$defs"]["ValidationSpec"]["properties"]["test_size"]["description"]
    validator = Draft202012Validator(schema)
    for path in (root / "configs").glob("*.yaml"):
        settings = Document.parse(path.read_bytes(), "").value
        assert list(validator.iter_errors(settings)) == []
        assert not validator.is_valid(settings | {"seeds": 1})


def faults_of(load, text, *overrides):
    with pytest.raises(InputError) as error:
        load(text, *overrides)
    assert str(error.value).splitlines() == [str(fault) for fault in error.value.faults]
    return [(fault.key, fault.line) for fault in error.value.faults]


def test_all_faults_come_at_once_in_the_order_of_the_file(load):
    text = """\
optimize:
  goals: {yy: maximize, zz: minimize}
  constraints:
    - {terms: {a: 1}, at_most: 9}
    - {terms: {c: 1}, at_most: 9}
sead: 1
factors:
  a: {stepp: 1, unitt: g}
  b: {step: -1}
responses: [y]
models:
  m: {family: rsm, terms: [p, q]}
  n: {family: rms}
validation: {folds: 1, repeat: 2}
"""
    assert faults_of(load, text) == [
        ("optimize.goals.yy", 2),
        ("optimize.goals.zz", 2),
        ("optimize.constraints.1.terms", 5),
        ("sead", 6),
        ("factors.a.stepp", 8),
        ("factors.a.unitt", 8),
        ("factors.b.step", 9),
        ("models.m.terms", 12),
        ("models.m.terms", 12),
        ("models.n.family", 13),
        ("validation.folds", 14),
        ("validation.repeat", 14),
    ]


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("factor: [a]\nresponses: [y]\noptimize: {fixed: {a: 1}}", "factor"),
        ("factors: {a: {low: 1, hihg: 2}}\nresponses: [y]", "factors.a.hihg"),
        ("factors: {a: {type: category}}\nresponses: [y]\noptimize: {fixed: {a: water}}", "factors.a.type"),
        ("factors: [a]\nresponses: [y, y]\noptimize: {goals: {y: minimize}}", "responses"),
        (HEAD + "modles: {m: {family: gp}}\noptimize: {model: m}", "modles"),
        (HEAD + "models: {m: {family: pg}}\noptimize: {model: m}", "models.m.family"),
        (HEAD + "models: {m: {family: gp, responses: [yy]}}", "models.m.responses"),
        (HEAD + "models: {m: {family: lssvm, tuner: {method: ga, populaton: 9}}}", "models.m.tuner.populaton"),
        (
            HEAD + "optimize: {constraints: [{terms: {a: 1}, at_most: 1}, {terms: {c: 1}, at_most: 1}]}",
            "optimize.constraints.1.terms",
        ),
        (HEAD + "optimize: {model: nope}", "optimize.model"),
    ],
)
def test_one_slip_is_one_fault(load, text, key):
    assert [key for key, _ in faults_of(load, text)] == [key]


def test_an_override_has_a_key_but_no_line(load):
    assert faults_of(load, HEAD + "seed: x", "validation.folds=1") == [("seed", 4), ("validation.folds", None)]


def test_the_command_line_lists_the_faults_and_names_its_own_options(cli, tmp_path):
    (tmp_path / "s.yaml").write_text(HEAD + "models: {best: {family: gp}}")
    first, second = cli("fit", "s.yaml", "--set", "sead=1").err.splitlines()
    assert first.startswith("error: s.yaml, line 4: models.best: --model gives")
    assert second == "error: s.yaml, as changed by --set: sead: unknown key. Did you mean 'seed'?"
