"""Spells the Python arguments that a message names as the command line's options."""

import re

from extractml.cli.program import with_program_name

# What `errors.argument_named` writes.
_ARGUMENT = re.compile(r"`([a-z_]+)=`")

# The options that are not simply their argument's name with hyphens.
_OPTIONS = {
    "exclude_rows": "--exclude-row",
    "factors": "--factor",
    "models": "--model",
    "output": "-o",
    "overrides": "--set",
    "responses": "--response",
    "within": "--range",
}


def with_option_names(message: str) -> str:
    """The message as a user of the command line should read it."""
    return _ARGUMENT.sub(lambda found: _option(found[1]), with_program_name(message))


def _option(argument: str) -> str:
    return _OPTIONS.get(argument, "--" + argument.replace("_", "-"))
