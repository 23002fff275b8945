"""Outputs that appear whole or not at all, and never in place of an input or a user's own work."""

from __future__ import annotations

import filecmp
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from ..core.errors import OutputError
from .receipts import foreign_member, is_signed, write_receipt


class _Output(NamedTuple):
    staged: Path
    author: str  # the command that fills a folder; empty for a file
    check: Callable[[], None]  # raises unless the place may be taken


class Outputs:
    """Stages files and folders beside their places, and moves them there if the block succeeds.

    Each `add` returns where to write meanwhile: under the same name, in a hidden folder.
    """

    def __init__(self, inputs: Iterable[Path] = (), force: bool = False) -> None:
        self._inputs = list(inputs)
        self._force = force
        self._outputs: dict[Path, _Output] = {}

    def add(self, path: Path) -> Path:
        """A file that the user named."""
        return self._stage(path)

    def add_companion(self, path: Path) -> Path:
        """A signed file whose name the user did not choose, so it replaces only its like."""
        return self._stage(path, is_named=False)

    def add_folder(self, path: Path, author: str) -> Path:
        """A folder, which replaces another only if `author` wrote all that is in it."""
        return self._stage(path, author)

    def _stage(self, path: Path, author: str = "", is_named: bool = True) -> Path:
        target = Path(os.path.realpath(path.expanduser()))
        if any(
            target.is_relative_to(other) or other.is_relative_to(target) for other in self._outputs
        ):
            raise OutputError(f"{path} clashes with another output; give each its own name")

        def check() -> None:
            if path.exists() and not (path.is_file() or path.is_dir()):
                raise OutputError(f"{path} is a device or a pipe; name an ordinary file")
            if target.exists():
                self._check_replaceable(path, target, author, is_named)

        try:
            check()
            target.parent.mkdir(parents=True, exist_ok=True)
            stage = Path(tempfile.mkdtemp(prefix=".unfinished-", dir=target.parent))
        except OSError as error:
            cause = "its folder is a file" if isinstance(error, FileExistsError) else error.strerror
            raise OutputError(f"{path} cannot be written ({cause}); choose another place") from None
        self._outputs[target] = _Output(stage / target.name, author, check)
        return stage / target.name

    def _check_replaceable(self, path: Path, target: Path, author: str, is_named: bool) -> None:
        if any(source.resolve().is_relative_to(target) for source in self._inputs):
            raise OutputError(f"{path} is or holds an input; choose another name")
        if target.is_dir():
            if not author:
                raise OutputError(f"{path} is a folder; name a file")
            if member := foreign_member(target, author):
                raise OutputError(
                    f"{path} is a folder of other things: {member} is not as `{author}` wrote it; "
                    "choose another name, or remove the folder yourself"
                )
        elif not (is_named or is_signed(target) or self._has_copy(target)):
            raise OutputError(
                f"{path} would be replaced, and may have been edited; "
                "rename or delete it, or choose another name for the output"
            )
        if not self._force:
            raise OutputError(f"{path} exists; choose another name, or add --force to replace it")
        if not os.access(target, os.W_OK):
            raise OutputError(f"{path} is read-only; choose another name")

    def _has_copy(self, file: Path) -> bool:
        """Nothing is lost with a file that is the same as an input, such as the --config."""
        return any(
            each.is_file() and filecmp.cmp(file, each, shallow=False) for each in self._inputs
        )

    def __enter__(self) -> Outputs:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        try:
            if error_type is None:
                self._move_into_place()
        finally:
            for output in self._outputs.values():
                shutil.rmtree(output.staged.parent, ignore_errors=True)

    def _move_into_place(self) -> None:
        for staged, author, _ in self._outputs.values():
            if author:
                write_receipt(staged, author)
        for output in self._outputs.values():
            output.check()  # again, since someone may have saved work there during a long run
        for target, (staged, author, _) in self._outputs.items():
            if author and target.exists():  # only files replace in one step
                target.rename(staged.with_name(f"{staged.name}.old"))
            staged.replace(target)
