"""Which of a table's columns a config's factors and responses read."""

from collections.abc import Mapping, Sequence

from extractml.config.study import Config
from extractml.errors import InputError
from extractml.experiment.dataset import Dataset
from extractml.tables.sheet import Sheet
from extractml.tables.syntax.units import shortened


def wanted_names(config: Config) -> list[str]:
    """Every name by which a factor or a response may appear in a table."""
    columns = [spec.column for spec in config.factors.values() if spec.column]
    columns += [column for spec in config.responses.values() for column in spec.column or ()]
    return list(dict.fromkeys([*config.factors, *config.responses, *columns]))


def factor_columns(table: Sheet, config: Config) -> list[str]:
    """The name that finds each factor: its `column`, or its own name as on the run sheets that we write."""
    columns = []
    for name, spec in config.factors.items():
        if spec.column and (table.has(spec.column) or not table.has(name)):
            columns.append(spec.column)
        else:
            columns.append(name)
    return columns


def response_columns(table: Sheet, config: Config) -> dict[str, tuple[str, ...]]:
    """The names that find each response's assays: its `column`, or its own name as on our run sheets."""
    columns = {}
    for name, spec in config.responses.items():
        if spec.column and (any(map(table.has, spec.column)) or not table.has(name)):
            columns[name] = spec.column
        else:
            columns[name] = (name,)
    return columns


def with_labels_as_columns(table: Sheet, config: Config, dataset: Dataset) -> Config:
    """The config for a new table, in which a factor or response may be headed as the report calls it."""
    taken = {place for name in wanted_names(config) for place in table.places(name)}
    factors = dict(config.factors)
    for factor, column in zip(dataset.factors, factor_columns(table, config), strict=True):
        if not table.has(column) and _finds_another(table, factor.label, taken):
            factors[factor.name] = factors[factor.name].model_copy(update={"column": factor.label})
            taken.update(table.places(factor.label or ""))
    responses = dict(config.responses)
    for response, columns in zip(dataset.responses, response_columns(table, config).values(), strict=True):
        if not any(map(table.has, columns)) and _finds_another(table, response.label, taken):
            responses[response.name] = responses[response.name].model_copy(update={"column": (response.label,)})
    return config.model_copy(update={"factors": factors, "responses": responses})


def _finds_another(table: Sheet, label: str | None, taken: set[int]) -> bool:
    """Whether a label finds a column, and none of those `taken`."""
    places = table.places(label) if label else []
    return bool(places) and taken.isdisjoint(places)


def find_for_key(table: Sheet, column: str, key: str) -> int:
    """Finds the place of a column that the config asks for. An error carries the config's key."""
    try:
        return table.find(column)
    except InputError as error:
        error.key = key
        raise


def used_places(table: Sheet, config: Config, columns: Sequence[str], assays: Mapping[str, Sequence[str]]) -> set[int]:
    """The places of the factors' `columns` and the responses' `assays`. Refuses one that is absent or read twice."""
    uses = [("factors", name, column) for name, column in zip(config.factors, columns, strict=True)]
    uses += [("responses", name, column) for name in assays for column in assays[name]]
    users: dict[int, str] = {}
    for section, name, column in uses:
        key = f"{section}.{name}"
        place = find_for_key(table, column, key)
        if place in users:
            header = table.header(column)
            raise InputError(
                f"{table.name}: '{users[place]}' and '{name}' both read the column {shortened(header)}. "
                "Give each its own with `column:`.",
                key=key,
                column=header,
            )
        users[place] = name
    return set(users)
