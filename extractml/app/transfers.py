"""Uploads into the folder, and downloads from it."""

import filecmp
from pathlib import PurePosixPath

from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, PlainTextResponse, Response

from extractml.app.folder import StudyFolder
from extractml.config.dataset import TABLE_ENDINGS
from extractml.errors import InputError
from extractml.files import replacing
from extractml.text import file_stem

_SAVED_AS = {ending: ending for ending in TABLE_ENDINGS} | {".txt": ".csv"}
UPLOAD_ENDINGS = tuple(sorted(_SAVED_AS))
_SHOWN_ENDINGS = (".html", ".png")
_DOWNLOAD_ENDINGS = (*TABLE_ENDINGS, *_SHOWN_ENDINGS, ".docx", ".svg", ".pdf", ".tif", ".eps", ".yaml", ".yml")
# A file in the folder may come from anyone, so it gets no scripts, and none of the app's rights.
_SANDBOX = {"Content-Security-Policy": "sandbox; default-src 'none'; img-src data:; style-src 'unsafe-inline'"}


async def upload(folder: StudyFolder, request: Request) -> Response:
    """Saves the request's body as a table, and answers with the name that it got. No file is ever replaced."""
    from extractml.api.view_table import MOST_BYTES

    given = PurePosixPath(request.query_params.get("name", "").replace("\\", "/"))
    ending = _SAVED_AS.get(given.suffix.lower())
    if ending is None:
        message = f"{given.name} is not a table. Choose a file that ends in {', '.join(UPLOAD_ENDINGS)}."
        return PlainTextResponse(message, status_code=415)
    too_large = f"{given.name} is too large: a table holds at most {MOST_BYTES // 1_000_000} MB."
    if int(request.headers.get("content-length", 0)) > MOST_BYTES:
        return PlainTextResponse(too_large, status_code=413)
    stem = file_stem(given.stem)
    path = folder.unused(stem, ending)
    try:
        path.touch(exist_ok=False)  # so that another upload of this name takes the next one
    except OSError as error:
        return PlainTextResponse(f"The table cannot be saved in the folder: {error.strerror}.", status_code=500)
    try:
        with replacing(path) as scratch, scratch.open("wb") as file:
            async for chunk in request.stream():
                if file.tell() + len(chunk) > MOST_BYTES:
                    raise InputError(too_large)
                file.write(chunk)
    except (InputError, OSError, ClientDisconnect) as error:
        path.unlink()
        return PlainTextResponse(folder.without_root(str(error)), status_code=413)
    # A table that is dropped again, or from this very folder, needs no second copy.
    namesake = folder.root / f"{stem}{ending}"
    if namesake != path and not namesake.is_symlink() and filecmp.cmp(namesake, path, shallow=False):
        path.unlink()
        path = namesake
    return PlainTextResponse(folder.name_of(path))


async def download(folder: StudyFolder, request: Request) -> Response:
    """Sends a table, a report or a figure that lies in the folder."""
    try:
        path = folder.inside(request.path_params["name"])
    except InputError:
        return PlainTextResponse("There is no such file in the folder.", status_code=404)
    is_hidden = any(part.startswith(".") for part in path.relative_to(folder.root).parts)
    if is_hidden or path.suffix.lower() not in _DOWNLOAD_ENDINGS or not path.is_file():
        return PlainTextResponse("There is no such file in the folder.", status_code=404)
    disposition = "inline" if path.suffix.lower() in _SHOWN_ENDINGS else "attachment"
    return FileResponse(path, headers=_SANDBOX, filename=path.name, content_disposition_type=disposition)
