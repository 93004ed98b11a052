"""The files that a study is read from, which no output may replace."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from extractml.config.loading import included_files
from extractml.errors import InputError
from extractml.fitting.open_study import StudySource
from extractml.fitting.study import Study, as_study
from extractml.storage.run import Run


def study_files(study: StudySource, overrides: Sequence[str] = ()) -> Iterator[Path]:
    """Gives a study's config or run files, and its tables. Nothing is read until they are asked for."""
    # A study that cannot be read is reported by whatever opens it.
    with suppress(InputError):
        path = Path(study.source if isinstance(study, Study) else study)
        yield path
        if isinstance(study, Study) or not path.is_dir():
            source = as_study(study, overrides)
            config = source.config
            yield from included_files(source.folder, config)
        else:
            run = Run.open(path)
            yield from (path / name for name in ("run.json", *run.files))
            yield from path.glob("confirmations/*")
            yield from path.glob("included/*")
            config = run.config
        if config.dataset is not None:
            yield Path(config.dataset.path)
