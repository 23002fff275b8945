"""From the pixels of a detector's network to those of its camera."""

from __future__ import annotations

from ...core.box import Box
from ...core.settings.detector import DetectorSettings


class Fitting:
    """The camera's image was scaled into the network's, about its centre."""

    def __init__(self, settings: DetectorSettings, image: Box) -> None:
        width, height = settings.image_size or (image.w, image.h)
        scales = image.w / width, image.h / height
        across, down = {
            "stretch": scales,
            "letterbox": [max(scales)] * 2,
            "crop": [min(scales)] * 2,
        }[settings.fit]
        self._scales = across, down
        self._whole = Box.around(*image.centre, width * across, height * down)
        self.view = self._whole.intersection(image)  # what the network saw of the image

    def __call__(self, box: Box) -> Box:
        (across, down), whole = self._scales, self._whole
        return Box(whole.x + box.x * across, whole.y + box.y * down, box.w * across, box.h * down)
