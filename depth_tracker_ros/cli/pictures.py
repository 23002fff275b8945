"""`depth-tracker convert --format mot`: a recording as pictures to draw labels on."""

from __future__ import annotations

from pathlib import Path

import click
import cv2
import numpy as np

from ..core.errors import FrameError, SourceError
from ..drawing.overlay import colourise
from ..evaluation import mot
from ..sources import DamageError, Source
from ..sources.entries import of_one_camera
from ..sources.source import between
from ..sources.synthetic import SceneSource
from .options import frames_until
from .outputs import Outputs
from .summary import reading_facts
from .terminal import Notes, print_facts, progress

QUALITY = cv2.IMWRITE_JPEG_QUALITY, 95


def convert_to_pictures(source: Source, out: Path, start: float, end: float, force: bool) -> None:
    """An unusable frame is black, so that those after it keep their numbers."""
    numbers: list[int] = []
    unusable: list[Path] = []
    notes, damage, shape = Notes(), None, None
    bar = progress(of_one_camera(source.entries()), frames_until(source, end), "converting")
    with Outputs(source.files, force) as outputs, bar as entries:
        folder = outputs.add_folder(out, "convert")
        for name in mot.PICTURES, mot.TRUTH_FOLDER:
            (folder / name).mkdir(parents=True)
        try:
            for number, entry in between(entries, start, end):
                numbers.append(number)
                path = folder / mot.PICTURES / f"{len(numbers):06}{mot.PICTURE_SUFFIX}"
                try:
                    picture = colourise(entry.read())
                except FrameError as error:
                    notes.add(number, f"its picture is black: {error}")
                    unusable.append(path)
                else:
                    shape = shape or picture.shape
                    _save(path, picture)
        except DamageError as error:
            damage = error  # the whole frames are kept
        if not shape:
            raise damage or SourceError(f"{source.name} has no usable frame there; see `info`")
        for path in unusable:
            _save(path, np.zeros(shape, np.uint8))

        span = mot.Span(numbers[0], numbers[-1], len(source))
        files = mot.truth_files(_scene_rows(source, span), span)
        for name, text in (
            files | mot.info_file(source.name, span, source.rate, shape[1::-1])
        ).items():
            (folder / name).write_text(text)

    notes.print()
    print_facts(reading_facts(source))
    click.echo(f"wrote {len(numbers)} pictures to {out / mot.PICTURES}; name their label {span}")
    if damage:
        raise damage


def _scene_rows(source: Source, span: mot.Span) -> list[str]:
    """A scene's own labels. A recording has none."""
    if not isinstance(source, SceneSource):
        return []
    boxes = (source.scene.label(number).box for number in span.frames)
    return [mot.row(picture, "1", box) for picture, box in enumerate(boxes, 1) if box]


def _save(path: Path, picture: np.ndarray) -> None:
    path.write_bytes(cv2.imencode(path.suffix, picture, QUALITY)[1].tobytes())
