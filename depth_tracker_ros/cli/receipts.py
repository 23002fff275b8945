"""How a command knows its own outputs: by checksums, since a name does not say whose a file is."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path

RECEIPT = ".depth-tracker.json"
SIGNATURE = b"# checksum: "  # opens the last line of a signed file
BLOCK = 2**20  # bytes


def write_receipt(folder: Path, author: str) -> None:
    """List all that the command `author` has put in `folder`."""
    members = {name: _fingerprint(path) for name, path in _members(folder)}
    (folder / RECEIPT).write_text(json.dumps({author: members}, indent=0))


def foreign_member(folder: Path, author: str) -> str | None:
    """The first thing in `folder`, at any depth, that `author` did not write as it now is."""
    try:
        written = dict(json.loads((folder / RECEIPT).read_bytes())[author])
    except (OSError, ValueError, LookupError, TypeError):
        return min((path.name for path in folder.iterdir()), key=_is_hidden, default=None)
    for name, path in _members(folder):
        if name != RECEIPT and (name not in written or written[name] != _fingerprint(path)):
            return name
    return None


def signed(text: str) -> bytes:
    """A YAML text closed by a comment that shows any later edit."""
    content = text.encode(errors="replace")
    return content + SIGNATURE + _digest(content)


def is_signed(path: Path) -> bool:
    with path.open("rb") as file:
        content, signature, digest = file.read(BLOCK).partition(SIGNATURE)
    return bool(signature) and digest == _digest(content)


def _digest(content: bytes) -> bytes:
    return f"{hashlib.sha256(content).hexdigest()[:16]}\n".encode()


def _members(folder: Path, prefix: str = "") -> Iterator[tuple[str, Path]]:
    """Unlike `rglob`, this fails on a folder that it cannot look into."""
    for path in sorted(folder.iterdir()):
        yield prefix + path.name, path
        if path.is_dir() and not path.is_symlink():
            yield from _members(path, f"{prefix}{path.name}/")


def _fingerprint(path: Path) -> str:
    if path.is_symlink() or not path.is_file():
        return "folder" if path.is_dir() and not path.is_symlink() else "special"
    checksum = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(BLOCK):
            checksum.update(block)
    return checksum.hexdigest()


def _is_hidden(name: str) -> tuple[bool, str]:
    return name.startswith("."), name
