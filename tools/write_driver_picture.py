"""Write the picture in docs/driver.md: the overlay on a simulated driver.

Run it from the repository's root: tools/run python tools/write_driver_picture.py
"""

import sys
from dataclasses import replace

sys.path.insert(0, "test")

import cv2
import numpy as np
from PIL import Image

from depth_tracker_ros.core.settings.files import load_settings
from depth_tracker_ros.core.settings.presets import PRESETS
from depth_tracker_ros.drawing.overlay import draw
from depth_tracker_ros.pipeline.session import Session
from support.drives import Act, Drive, mounted

PATH = "resource/driver.png"
ACTS = Act("look", 6, 10.5, yaw=50), Act("nod", 11, 12.5, pitch=30), Act("leave", 13, 15)
MOMENTS = 5.5, 9.8, 11.8, 14.0  # s

if __name__ == "__main__":
    scene = replace(Drive(ACTS, mounted(-0.15, 0)).scene(14.1), width=480, height=360)
    session, tiles = Session(load_settings(PRESETS["driver_face"])), []
    for frame in scene:
        result = session.process(frame)
        if frame.stamp in MOMENTS:
            tiles.append(np.pad(draw(frame, result), ((2, 2), (2, 2), (0, 0)), constant_values=255))
    sheet = cv2.cvtColor(np.vstack([np.hstack(tiles[:2]), np.hstack(tiles[2:])]), cv2.COLOR_BGR2RGB)
    Image.fromarray(sheet).quantize(128, Image.Quantize.FASTOCTREE).save(PATH, optimize=True)
