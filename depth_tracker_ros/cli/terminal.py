"""Notes and progress, which go to standard error."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import click
from rich.console import Console
from rich.progress import Progress

MAX_NOTES = 8

Item = TypeVar("Item")


def note(text: str) -> None:
    click.echo(f"note: {text}", err=True)


class Notes:
    """The first of each kind of cause, whatever figures it gives, and the frame where it came."""

    def __init__(self) -> None:
        self._by_kind: dict[str, str] = {}

    def add(self, frame: int, cause: str) -> None:
        if cause and len(self._by_kind) < MAX_NOTES:
            self._by_kind.setdefault(re.sub(r"[\d.]", "", cause), f"frame {frame}: {cause}")

    def print(self) -> None:
        for text in self._by_kind.values():
            note(text)


@contextmanager
def progress(items: Iterable[Item], total: int, label: str) -> Iterator[Iterable[Item]]:
    """The items, under a bar that shows only in a terminal and vanishes at the end."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield items
        return
    with Progress(console=console, transient=True) as bar:
        yield bar.track(items, total, description=label)


def print_facts(facts: dict[str, str]) -> None:
    """Names and values in two columns."""
    width = max(map(len, facts))
    for name, value in facts.items():
        click.echo(f"{name:{width}}  {value}")
