"""Reads options that are written as FACTOR=VALUE."""

from extractml.errors import InputError


def factor_values(assignments: list[str] | None, argument: str) -> dict[str, str] | None:
    """Each factor's value, from texts such as time=30. A fault is laid to `argument`."""
    if not assignments:
        return None
    values = {}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"write FACTOR=VALUE, as in time=30, not '{assignment}'.", argument=argument)
        if name in values:
            raise InputError(f"{name} is given twice.", argument=argument)
        values[name] = value
    return values
