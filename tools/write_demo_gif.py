"""Write the README's moving picture: the default tracker on the `cart` scene.

Run it from the repository's root: tools/run python tools/write_demo_gif.py
"""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np
from PIL import Image

from depth_tracker_ros import Tracker
from depth_tracker_ros.drawing import pen, plan
from depth_tracker_ros.drawing.overlay import OCCLUDED, colourise, draw
from depth_tracker_ros.sources.scenes import SCENES, Scene

PATH = "resource/demo.gif"
WIDTH, HEIGHT = 480, 270  # of the depth image
EVERY = 4  # of the frames, which are all tracked
SHADES = 14  # of depth
DESPECKLE = 7  # px; the tracker gets the noise, but here it would fill the file


def pictures(scene: Scene) -> Iterator[np.ndarray]:
    tracker, above = Tracker(), plan.PlanView((300, HEIGHT), (58, 258), pixels_per_metre=26)
    for number, frame in enumerate(scene):
        result = tracker.update(frame) if number else tracker.start(frame, scene.first_box)
        if number % EVERY == 0:
            overlay = draw(replace(frame, depth=despeckled(frame.depth)), result)
            overlay = cv2.resize(overlay, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)
            yield np.hstack([overlay, above.draw(frame, [result])])


def despeckled(depth: np.ndarray) -> np.ndarray:
    closed = cv2.morphologyEx(depth, cv2.MORPH_CLOSE, np.ones((DESPECKLE, DESPECKLE), np.uint8))
    return cv2.medianBlur(np.where(depth, depth, closed), 5)


def palette(scene: Scene) -> Image.Image:
    depths = np.geomspace(0.8, 7.5, SHADES, dtype=np.float32)[None]
    colours = [
        *colourise(replace(scene.frame(0), depth=depths))[0].tolist(),
        *pen.STATE_COLOURS.values(),
        *(pen.WHITE, pen.DARK, OCCLUDED, (110, 110, 110)),
        *(plan.GROUND, plan.GRID, plan.IN_VIEW, plan.SEEN_NOW, plan.SEEN_BEFORE, plan.CAMERA),
    ]
    image = Image.new("P", (1, 1))
    image.putpalette([level for colour in colours for level in colour[::-1]])
    return image


def main() -> None:
    scene = SCENES["cart"]
    colours = palette(scene)
    first, *rest = (
        Image.fromarray(image[..., ::-1]).quantize(palette=colours, dither=Image.Dither.NONE)
        for image in pictures(scene)
    )
    first.save(PATH, save_all=True, append_images=rest, duration=1000 * EVERY / scene.rate, loop=0)


if __name__ == "__main__":
    main()
