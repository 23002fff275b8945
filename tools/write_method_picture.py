"""Write the picture in docs/method.md: the default tracker's steps on the `demo` scene.

Run it from the repository's root: tools/run python tools/write_method_picture.py
"""

from collections.abc import Iterator

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from depth_tracker_ros import Settings
from depth_tracker_ros.drawing.overlay import colourise
from depth_tracker_ros.sources.scenes import SCENES
from depth_tracker_ros.tracking.bodies import GROUND
from depth_tracker_ros.tracking.odometry import Odometry
from depth_tracker_ros.tracking.protocol import Match
from depth_tracker_ros.tracking.sparse.target import Target
from depth_tracker_ros.tracking.sparse.tracker import SparseTracker
from depth_tracker_ros.tracking.view import View

PATH = "resource/method.png"
BLUE, RED, PALE = np.array([[0.15, 0.4, 0.75], [0.85, 0.25, 0.2], [0.93, 0.93, 0.93]])


def steps() -> Iterator[tuple[View, Target, Match]]:
    scene, tracker = SCENES["demo"], SparseTracker(None, Settings())
    odometry = Odometry(scene.frame(0))
    tracker.add(view := View(scene.frame(0), odometry), scene.first_box, "")
    for index in range(1, len(scene)):
        view = View(scene.frame(index), odometry, 1 / scene.rate, view)
        match = tracker.step(view, {"": []})[""].match
        yield view, tracker._targets[""], match


def show(axes: Axes, image: np.ndarray, view: View, u: float, v: float, title: str) -> None:
    axes.imshow(image, extent=(0, view.frame.width, view.frame.height, 0))
    axes.set(xlim=(u - 150, u + 150), ylim=(v + 200, v - 200), title=title)


def show_steps(panels: list[Axes], view: View, target: Target, match: Match) -> None:
    bodies = View(view.frame, Odometry(view.frame)).bodies  # of the whole image
    image = np.zeros((*bodies.labels.shape, 3))
    image[bodies.labels == GROUND] = PALE
    for rank, body in enumerate(sorted(bodies, key=lambda body: -body.area)):
        image[bodies.labels == body.label] = colormaps["Set2"](rank % 8)[:3]
    show(panels[0], image, view, *match.box.centre, "1. Bodies, with the\nground taken away")

    shape, mask = target.appearance.grid.shape, target.appearance.silhouette.mask
    panels[1].imshow(PALE + mask.reshape(*shape, 1) * (BLUE - PALE))
    panels[1].set_title("2. The silhouette\nproposes places")

    look = target.seen.look
    image = PALE + look.layers.surface[:, None] * (BLUE - PALE)
    image[look.covered & (mask > 0.5)] = RED
    panels[2].imshow(image.reshape(*shape, 3))
    panels[2].set_title(f"3. Trivial templates\ngive η = {match.eta:.2f}")

    x, y, w, h = match.box
    title = "4. The box holds\nthe visible part"
    show(panels[3], colourise(view.frame)[..., ::-1], view, *match.box.centre, title)
    panels[3].plot([x, x + w, x + w, x, x], [y, y, y + h, y + h, y], color="white")


def main() -> None:
    figure, run = Figure(figsize=(11, 3.7), layout="constrained"), steps()
    panels = figure.subplots(1, 5, width_ratios=[0.75, 0.5, 0.5, 0.75, 0.75])
    show_steps(panels, *next(step for step in run if step[2].eta > 0.25))

    view, target, _ = next(step for step in run if step[1].track.unseen > 0.25)
    title = "5. While lost: where\nit could be hiding"
    show(panels[4], colourise(view.frame)[..., ::-1], view, *target.track.place[:2], title)
    panels[4].plot(*view.places(target.track.hiding.points).T[:2], ".", color="white", markersize=2)
    for axes in panels:
        axes.set_axis_off()
    figure.savefig(PATH, dpi=90, bbox_inches="tight")


if __name__ == "__main__":
    main()
