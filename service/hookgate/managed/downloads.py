"""Unpack a download from a sandbox. The agent chose its names and links, so none may lead out of the folder."""

import shutil
import tarfile
from pathlib import Path, PurePosixPath
from typing import IO

from msgspec import Struct

from hookgate.model.errors import HookgateError


class Download(Struct, frozen=True):
    files: int
    left_out: list[str] = []
    """Why each entry that is not a plain file, a folder or a link within the folder was passed over."""


def require_empty(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise HookgateError(f"{folder} is not empty, and nothing is written over. Name a new folder.")


def unpack(content: IO[bytes], source: str, folder: Path) -> Download:
    """`content` is the file at `source`, or that folder as a tar archive."""
    name = PurePosixPath(source).name
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if not name.endswith(".tar") and (archive := _as_archive(content)):
            return _extract(archive, folder)
        content.seek(0)
        with (folder / name).open("xb") as file:
            shutil.copyfileobj(content, file)
        return Download(1)
    except (OSError, tarfile.TarError) as error:
        raise HookgateError(f"The download into {folder} is not complete: {error}.") from error


def _as_archive(content: IO[bytes]) -> tarfile.TarFile | None:
    content.seek(0)
    try:
        return tarfile.open(fileobj=content, mode="r:")
    except tarfile.ReadError:
        return None


def _extract(archive: tarfile.TarFile, folder: Path) -> Download:
    if not hasattr(tarfile, "data_filter"):
        raise HookgateError("Unpacking a sandbox's folder safely needs Python 3.11.4 or later.")
    files, left_out = 0, []
    with archive:
        for member in archive:
            try:
                archive.extract(member, folder, filter="data")
                files += not member.isdir()
            except tarfile.FilterError as error:
                left_out.append(str(error))
    return Download(files, left_out)
