"""A study as its files are now."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import extractml
from extractml.app.folder import CONFIG_ENDINGS, Stamp, StudyFolder, stamp_of
from extractml.config.loading import NO_FILE, included_files, read_document
from extractml.config.study import Config
from extractml.errors import InputError
from extractml.text import with_unit

if TYPE_CHECKING:
    from extractml.api.view_table import TableView


@dataclass(frozen=True)
class OpenedStudy:
    """A config whose every file is known to lie in the folder.

    Attributes:
        name: The config's file, as it is typed in the folder.
        stamps: Those of the config and of the table. Results hold for as long as these do.
    """

    name: str
    path: Path
    study: "extractml.Study"
    table_path: Path
    stamps: tuple[Stamp, Stamp]

    @property
    def config(self) -> Config:
        return self.study.config

    @cached_property
    def view(self) -> "TableView":
        """The table's cells, and what the study makes of them."""
        return extractml.view_table(self.study)

    @cached_property
    def labels(self) -> dict[str, str]:
        """What to call each factor and response."""
        return {name: label or name for name, (label, _) in self._labels_and_units.items()}

    @cached_property
    def units(self) -> dict[str, str]:
        """The unit of each factor and response, or nothing."""
        return {name: unit or "" for name, (_, unit) in self._labels_and_units.items()}

    @cached_property
    def titles(self) -> dict[str, str]:
        """The label and unit of each factor and response, as for an axis."""
        return {name: with_unit(label, self.units[name]) for name, label in self.labels.items()}

    def included_steps(self) -> list[dict[str, Any]]:
        """The entries of `report.include`, as they are written."""
        return read_document(self.path).value.get("report", {}).get("include", [])

    @cached_property
    def _labels_and_units(self) -> dict[str, tuple[str | None, str | None]]:
        known = {name: (spec.label, spec.unit) for name, spec in self.config.factors.items()}
        known |= {name: (spec.label, spec.unit) for name, spec in self.config.responses.items()}
        dataset = self.view.dataset
        if dataset:
            known |= {response.name: (response.label, response.unit) for response in dataset.responses}
            for factor in dataset.factors:
                known[factor.name] = (factor.label, "coded" if factor.only_coded else factor.unit)
        return known


def config_path(folder: StudyFolder, name: str) -> Path:
    """The file of a study that the page names."""
    path = folder.inside(name)
    if path.suffix.lower() not in CONFIG_ENDINGS:
        raise InputError(f"{name} is not a study: its name would end in .yaml.")
    return path


def open_in(folder: StudyFolder, name: str) -> OpenedStudy:
    """Opens a study, and refuses one that names any file outside the folder."""
    path = config_path(folder, name)
    config_stamp = stamp_of(path)
    study = _study(path, config_stamp)
    if study.config.dataset is None or study.config.dataset.path == NO_FILE:
        raise InputError(f"{name} names no table file. Add a line such as `dataset: runs.csv` to it.", key="dataset")
    table_path = folder.inside(study.config.dataset.path)
    included_tables(folder, path, study.config)
    return _opened(name, path, table_path, (config_stamp, stamp_of(table_path)))


def included_tables(folder: StudyFolder, path: Path, config: Config) -> list[Path]:
    """The files that the config at `path` takes into its report. One outside the folder is refused."""
    return [folder.inside(table) for table in included_files(path.parent, config)]


@lru_cache(maxsize=16)
def _study(path: Path, stamp: Stamp) -> "extractml.Study":
    return extractml.Study(path)


@lru_cache(maxsize=16)
def _opened(name: str, path: Path, table_path: Path, stamps: tuple[Stamp, Stamp]) -> OpenedStudy:
    return OpenedStudy(name, path, _study(path, stamps[0]), table_path, stamps)
