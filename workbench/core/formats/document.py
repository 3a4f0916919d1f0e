"""Versioned UTF-8 JSON, the envelope of model, study and cases files.

{"format": "workbench model", "version": 2, "content": {...}}
"""

import codecs
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from workbench.core.errors import WorkbenchError
from workbench.core.files import PathLike, read_bytes, write_bytes

Content = TypeVar("Content")

_PREFIX = "workbench "
_OUR_OPENING = re.compile(rb'\s*\{\s*"format"\s*:\s*"workbench ')


@dataclass(frozen=True)
class Kind:
    """One kind of file. Raise `version` when an older program could no longer read it rightly."""

    name: str
    suffix: str
    version: int
    limit: int  # bytes
    indent: int  # 0 writes one line


MODEL = Kind("model", ".bnmodel", version=2, limit=1_000_000_000, indent=0)
STUDY = Kind("study", ".bnstudy", version=2, limit=100_000_000, indent=2)
CASES = Kind("cases", ".bncases", version=2, limit=200_000_000, indent=2)


class _Envelope(msgspec.Struct):
    format: str
    version: int
    content: msgspec.Raw = msgspec.Raw(b"null")


def encode_document(kind: Kind, content: object) -> bytes:
    envelope = {"format": _PREFIX + kind.name, "version": kind.version, "content": content}
    try:
        text = msgspec.json.encode(envelope, enc_hook=_from_numpy)
    except UnicodeEncodeError as error:
        raise WorkbenchError(
            f"The text {error.object!a} cannot be saved: it is not valid Unicode."
        ) from error
    return (msgspec.json.format(text, indent=kind.indent) if kind.indent else text) + b"\n"


def write_document(path: PathLike, kind: Kind, content: object) -> None:
    """Replace the file only once the new one is whole, and only with one that can be read back."""
    check_same_kind(path, kind)
    text = encode_document(kind, content)
    if len(text) > kind.limit:
        raise WorkbenchError(
            f"Cannot save {path}: it would take {len(text) / 1e6:,.0f} MB, "
            f"and the limit for a {kind.name} file is {kind.limit / 1e6:,.0f} MB."
        )
    write_bytes(path, text)


def check_same_kind(path: PathLike, kind: Kind) -> None:
    """Refuse to save over a file of some other kind, such as a table whose name was typed by mistake."""
    path = Path(path)
    with suppress(OSError):  # saving puts any other failure in words
        if path.suffix.lower() != kind.suffix and path.is_file():
            with path.open("rb") as file:
                opening = file.read(200).removeprefix(codecs.BOM_UTF8)
            if opening and not re.match(_OUR_OPENING.pattern + kind.name.encode(), opening):
                raise WorkbenchError(
                    f"{path.name} is not a {kind.name} file, and saving would destroy it. "
                    f"Choose a name that ends in {kind.suffix}."
                )


def read_document(path: PathLike, kind: Kind, shape: type[Content]) -> Content:
    """The file's content as `shape`, which is any type that msgspec can validate."""
    name = Path(path).name
    # Windows editors add a byte order mark on saving.
    envelope = _open_envelope(read_bytes(path, kind.limit).removeprefix(codecs.BOM_UTF8), name, kind)
    if envelope.format != _PREFIX + kind.name:
        found = envelope.format.removeprefix(_PREFIX)
        raise WorkbenchError(f"{name} is a {found} file, not a {kind.name} file.")
    if envelope.version > kind.version:
        raise WorkbenchError(
            f"{name} was saved by a newer version of the workbench (format {envelope.version}; "
            f"this version reads up to {kind.version}). Update the workbench to open it."
        )
    if envelope.version < 1:
        raise damaged(path, f"there is no format version {envelope.version}")
    try:
        return msgspec.json.decode(envelope.content, type=shape)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise damaged(path, str(error)) from error


def damaged(path: PathLike, fault: str) -> WorkbenchError:
    """The error for a file of the right kind whose content cannot be right."""
    return WorkbenchError(f"{Path(path).name} is damaged: {fault.rstrip('.')}.")


def _from_numpy(value: Any) -> object:
    return value.tolist()


def _open_envelope(text: bytes, name: str, kind: Kind) -> _Envelope:
    foreign = WorkbenchError(f"{name} is not a workbench {kind.name} file ({kind.suffix}).")
    if not text.strip():
        raise WorkbenchError(f"{name} is empty.")
    try:
        envelope = msgspec.json.decode(text, type=_Envelope)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        if not _OUR_OPENING.match(text):
            raise foreign from error
        if "truncated" in str(error):
            raise WorkbenchError(f"{name} is cut short: it was not saved or copied in full.") from error
        if place := re.search(r"\(byte (\d+)\)", str(error)):
            line = text.count(b"\n", 0, int(place[1])) + 1
            raise damaged(name, f"line {line}: {error}") from error
        raise damaged(name, str(error)) from error
    if not envelope.format.startswith(_PREFIX):
        raise foreign
    return envelope


def plain_data(value: object) -> Any:
    """Structs, dataclasses and numpy values as JSON's own types. NaN and infinities become None."""
    return msgspec.json.decode(msgspec.json.encode(value, enc_hook=lambda array: array.tolist()))
