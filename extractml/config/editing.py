"""Changes some keys in a config's text, and leaves its comments, order and quoting as they are."""

import copy
import io
import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

import yaml
from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.comments import CommentedMap, CommentedSeq

from extractml.config.short_forms import long_form
from extractml.config.yaml_text import Document
from extractml.errors import InputError

Keys = tuple[str, ...]

_NEVER_WRAP = 100_000  # a line's width
# Their entries get a line each, as in the configs that `init` writes. Anything deeper is written in braces.
_LISTED_IN_LINES = (("optimize", "goals"), ("report", "include"))


def edited(text: str, changes: Mapping[Keys, Any], source: str) -> str:
    """Sets each key of a config's text to its value, or removes it where that is None. Messages name `source`."""
    intended = copy.deepcopy(Document.parse(text, source).value)
    if not isinstance(intended, dict):
        raise InputError(f"{source}: a config needs the keys dataset, factors and responses.")
    editor = YAML()
    editor.preserve_quotes = True
    editor.width = _NEVER_WRAP
    editor.indent(mapping=2, sequence=4, offset=2)
    editor.representer.add_representer(type(None), lambda to, _: to.represent_scalar("tag:yaml.org,2002:null", "null"))
    written = io.StringIO()
    try:
        tree = editor.load(text)
        for keys, value in changes.items():
            _change(tree, keys, value)
            _change(intended, keys, value)
        editor.dump(tree, written)
    except YAMLError:
        raise _by_hand(source) from None
    result = _with_lost_comments(written.getvalue(), text)
    # A change to settings that several keys share through an anchor would reach them all.
    if Document.parse(result, source).value != intended:
        raise _by_hand(source)
    return result


def _by_hand(source: str) -> InputError:
    return InputError(f"{source} shares settings by anchors (& and *), or has YAML tags. Make this change by hand.")


def _change(mapping: dict[Any, Any], keys: Keys, value: Any, above: Keys = ()) -> None:
    """Makes one change, in plain values or in those that carry comments."""
    here = (*above, keys[0])
    key = next((known for known in mapping if str(known) == keys[0]), keys[0])  # a name may be a number
    if len(keys) == 1:
        if value is None:
            mapping.pop(key, None)
        else:
            mapping[key] = _styled(value, here)
        return
    if not isinstance(mapping.get(key), dict):
        try:
            spelt_out = long_form(here, mapping.get(key))
        except ValueError as error:
            raise InputError(f"{'.'.join(here)}: {error}.", key=".".join(here)) from None
        if value is None and keys[1] not in spelt_out:
            return
        mapping[key] = _styled(spelt_out, here)
    if not mapping[key]:  # an empty {} does not remember its braces
        mapping[key] = _styled({}, here)
    _change(mapping[key], keys[1:], value, here)
    is_a_name = above in (("factors",), ("responses",))
    if not mapping[key] and not is_a_name and here not in (("models",), ("factors",), ("responses",)):
        del mapping[key]


def _styled(value: Any, keys: Keys) -> Any:
    """A copy of a new value, laid out as people write it."""
    styled: CommentedMap | CommentedSeq
    if isinstance(value, Mapping):
        styled = CommentedMap({key: _styled(inner, (*keys, key)) for key, inner in value.items()})
    elif isinstance(value, list | tuple):
        styled = CommentedSeq([_styled(inner, (*keys, "")) for inner in value])
    elif isinstance(value, float) and value.is_integer():
        return int(value)
    else:
        return value
    if len(keys) > 1 and keys not in _LISTED_IN_LINES:
        styled.fa.set_flow_style()
    return styled


def _with_lost_comments(text: str, original: str) -> str:
    """Puts at the end any comment that went with a removed key, as it may have been about the next one."""
    lost = Counter(_comments(original)) - Counter(_comments(text))
    return text + "".join(f"{comment}\n" for comment in lost.elements())


def _comments(text: str) -> list[str]:
    """Finds the comments, which are all that stands between YAML's tokens but for space."""
    comments = []
    end = 0
    for token in yaml.scan(text):
        assert token.start_mark and token.end_mark
        comments += re.findall(r"#.*", text[end : token.start_mark.index])
        end = max(end, token.end_mark.index)
    return [comment.rstrip() for comment in comments]
