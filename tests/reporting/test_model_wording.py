import pytest

from extractml.config.models.base import FamilySpec
from extractml.reporting.prose.families import describe_model


@pytest.mark.parametrize(
    ("docstring", "words"),
    [
        ("A random forest. It has no settings.", "a random forest"),
        ("PLS regression on\n    coded factors.\n\n    More.", "PLS regression on coded factors"),
        (None, "a model of the family new"),
    ],
)
def test_a_new_family_is_described_by_its_docstring(docstring, words):
    class NewSpec(FamilySpec):
        __doc__ = docstring

    assert list(describe_model(NewSpec(family="new"), None, "label", "New")) == [f"The New model was {words}."]
