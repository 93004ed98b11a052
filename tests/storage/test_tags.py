"""The table of classes that a run may hold."""

import json
from dataclasses import dataclass, fields

import numpy as np
import pytest

from extractml.models.gp.settings import Observations
from extractml.storage.records import from_json, to_json
from extractml.storage.tags import STORED_CLASSES, class_of, class_with_tag


@pytest.mark.parametrize("stored", STORED_CLASSES, ids=lambda stored: stored.tag)
def test_every_tag_loads_a_class_that_is_stored_under_it(stored):
    loaded = class_with_tag(stored.tag).load()
    assert class_of(object.__new__(loaded)) is stored
    assert set(stored.stored_names) <= {field.name for field in fields(loaded)}


@pytest.mark.parametrize("tag", ["experiment.data.Data", "models.gp.surface.MeanSurface", "fractions.Fraction"])
def test_an_unlisted_class_is_not_built(tag):
    with pytest.raises(ValueError, match=f"unknown class {tag}"):
        from_json(json.dumps({"class": tag, "fields": {}}))


def test_an_unlisted_class_is_not_stored():
    @dataclass
    class Unlisted:
        value: int

    with pytest.raises(KeyError, match="Unlisted"):
        to_json(Unlisted(1))


def test_a_renamed_field_keeps_its_name_in_the_file():
    text = to_json(Observations(np.array([1.0, 2.0]), pure_error=0.5, replicated=1, df=7.0))
    assert list(json.loads(text)["fields"])[:4] == ["means", "pure_error", "replicated", "degrees"]
    assert from_json(text).df == 7.0
