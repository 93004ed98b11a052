"""The catalogue, the source and the manual know the same findings."""

import ast

import pytest

from docs.generate import PAGES
from extractml.findings.catalogue import CATALOGUE, TOPICS


@pytest.fixture
def source(root):
    """Every node of the package, outside the catalogue."""
    paths = [path for path in (root / "extractml").rglob("*.py") if "catalogue" not in path.parts]
    return [node for path in paths for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))]


def test_no_code_is_listed_twice():
    assert len(CATALOGUE) == sum(map(len, TOPICS.values()))


def test_the_source_and_the_catalogue_have_the_same_codes(source):
    calls = [node for node in source if isinstance(node, ast.Call) and node.args]
    made = [call.args[0] for call in calls if getattr(call.func, "id", "") in ("Finding", "Failure")]
    texts = {node.value for node in source if isinstance(node, ast.Constant)}
    assert {code.value for code in made if isinstance(code, ast.Constant)} - set(CATALOGUE) == set()
    assert set(CATALOGUE) - texts == set()


@pytest.mark.parametrize("name", PAGES)
def test_the_generated_pages_are_current(root, name):
    assert (root / "docs" / name).read_text(encoding="utf-8") == PAGES[name](), "run python docs/generate.py"


def test_no_class_name_is_defined_twice(source):
    names = [node.name for node in source if isinstance(node, ast.ClassDef)]
    assert {name for name in names if names.count(name) > 1} == set()
