"""Write the picture in docs/method.md: the default tracker's steps on the `demo` scene.

Run it from the repository's root: tools/run python tools/write_method_picture.py
"""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from depth_tracker_ros import Settings
from depth_tracker_ros.drawing.overlay import colourise
from depth_tracker_ros.sources.scenes import SCENES
from depth_tracker_ros.tracking.odometry import Odometry
from depth_tracker_ros.tracking.protocol import Match
from depth_tracker_ros.tracking.sparse.memory import SURFACE
from depth_tracker_ros.tracking.sparse.track import Track
from depth_tracker_ros.tracking.sparse.tracker import SparseTracker
from depth_tracker_ros.tracking.view import View

PATH = "resource/method.png"
BLUE, RED, PALE = np.array([[0.15, 0.4, 0.75], [0.85, 0.25, 0.2], [0.93, 0.93, 0.93]])
SKY = (BLUE + 2 * PALE) / 3


def steps() -> Iterator[tuple[Track, Match]]:
    scene, tracker = SCENES["demo"], SparseTracker(Settings())
    odometry = Odometry(scene.frame(0))
    target = tracker.add(view := View(scene.frame(0), odometry), scene.first_box)
    for index in range(1, len(scene)):
        view = View(scene.frame(index), odometry, 1 / scene.rate, view)
        match = tracker.step(view, {target: []})[0].match
        yield target.identity.last_followed, match


def show_frame(axes: Axes, track: Track, title: str) -> None:
    frame, (x, y, w, h) = track.view.frame, track.found.look.window.box
    axes.imshow(colourise(frame)[..., ::-1], extent=(0, frame.width, frame.height, 0))
    axes.set(xlim=(x, x + w), ylim=(y + h, y), title=title)


def show_cells(axes: Axes, image: np.ndarray, track: Track, title: str) -> None:
    box = track.found.look.window.box
    axes.imshow(image, aspect=box.h / box.w, cmap="gray_r")
    axes.set_title(title)


def show_look(panels: list[Axes], track: Track, match: Match) -> None:
    look, patch = track.found.look, track.patch
    show_cells(
        panels[0], look.window.encode(look.depth), track, "1. A window of fixed\nsize in metres"
    )

    masks = PALE + look.whole[..., None] * (SKY - PALE) + look.mask[..., None] * (BLUE - SKY)
    show_cells(
        panels[1], masks.clip(0, 1), track, "2. The network outlines\nthe part and the whole"
    )

    model = PALE + (patch.planes[2, ..., None] / 255 / SURFACE).clip(0, 1) * (BLUE - PALE)
    model[patch.covered] = RED
    show_cells(panels[2], model, track, f"3. The sparse model\nmarks cover: η = {match.eta:.2f}")

    x, y, w, h = match.box
    show_frame(panels[3], track, "4. The box holds\nthe visible part")
    panels[3].plot([x, x + w, x + w, x, x], [y, y, y + h, y + h, y], color="white")


def main() -> None:
    figure, run = Figure(figsize=(11.5, 3.8), layout="constrained"), steps()
    panels = figure.subplots(1, 5)
    show_look(panels, *next(step for step in run if step[1].eta > 0.3))

    track, _ = next(step for step in run if step[0].is_lost and step[0].unseen > 0.6)
    show_frame(panels[4], track, "5. While lost: where\nit could be hiding")
    panels[4].scatter(
        *track.view.places(track.hiding.points).T[:2], 600 * track.hiding.weights, "white"
    )
    for axes in panels:
        axes.set_axis_off()
    figure.savefig(PATH, dpi=90, bbox_inches="tight")


if __name__ == "__main__":
    main()
