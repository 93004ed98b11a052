"""The files that a study is read from, which no output may replace."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from extractml.errors import InputError
from extractml.fitting.open_study import StudySource, inputs_of
from extractml.fitting.study import Study, as_study


def study_files(study: StudySource, overrides: Sequence[str] = ()) -> Iterator[Path]:
    """Gives a study's config or run files, and its table. Nothing is read until they are asked for."""
    if isinstance(overrides, str):
        overrides = [overrides]
    # A study that cannot be read is reported by whatever opens it.
    with suppress(InputError):
        if isinstance(study, Study):
            yield Path(study.source)
            dataset = as_study(study, overrides).config.dataset
            if dataset is not None:
                yield Path(dataset.path)
        else:
            yield Path(study)
            yield from inputs_of(Path(study), overrides)
