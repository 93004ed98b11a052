"""How the program is called on this machine, for the commands that messages suggest."""

import re
import shutil
import sys
from functools import cache
from pathlib import Path

import extractml

_COMMAND_NAMES = "|".join(name.replace("_", "-") for name in extractml.__all__)
_COMMAND = re.compile(rf"(?<![^\s`])(?<!-m )extractml(?= (?:{_COMMAND_NAMES})\b)")
_PYTHON = re.compile(r"(?<![^\s`])python(?= -m )")


def with_program_name(message: str) -> str:
    """The message with commands that work as typed, also where `extractml` or `python` is not on PATH."""
    message = _PYTHON.sub(lambda _: _python(), message)
    return _COMMAND.sub(lambda _: program_name(), message)


def program_name() -> str:
    """What the user has to type to start the program."""
    if sys.argv[0] == "extractml" or shutil.which("extractml"):
        return "extractml"
    return f"{_python()} -m extractml"


@cache
def _python() -> str:
    """The shortest way to call the Python that is running."""
    for name in ("python", "python3"):
        found = shutil.which(name)
        if found and Path(found).parent == Path(sys.executable).parent:
            return name
    in_virtual_environment = sys.prefix != sys.base_prefix
    if sys.platform == "win32" and not in_virtual_environment and shutil.which("py"):
        return f"py -{sys.version_info.major}.{sys.version_info.minor}"
    if " " in sys.executable:
        return f'"{sys.executable}"'
    return sys.executable
