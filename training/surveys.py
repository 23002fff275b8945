"""Whole images for the survey network, labelled with where the people and heads are."""

from __future__ import annotations

import numpy as np

from depth_tracker_ros.tracking.sparse import network
from depth_tracker_ros.tracking.sparse.network import SURVEY_CELLS
from depth_tracker_ros.tracking.sparse.proposals import SURVEYED

from .film import Film, Shot, Subject
from .truth import sampled

SURVEY = np.dtype(
    [
        ("depth", np.float16, SURVEY_CELLS[::-1]),
        ("angles", np.float32, 2),
        ("heat", np.uint8, (2, SURVEY_CELLS[1] // 2, SURVEY_CELLS[0] // 2)),
    ]
)
SPREADS = (0.14, 0.4), (0.06, 0.08)  # m, across and down, of the heat of each kind


def survey_sample(film: Film, shot: Shot) -> tuple:
    """The heat is highest at the middle of what shows of each person, and of each head."""
    depth, angles = network.survey_depth(shot.frame), network.survey_angles(shot.frame)
    tags, heat = (
        sampled(shot.tags, shot.frame.bounds, *SURVEY_CELLS),
        np.zeros((2, *depth.shape), np.float32),
    )
    for owner in film.traits.keys() & shot.moment.movers.keys():
        for plane, kind, spread in zip(heat, SURVEYED, SPREADS, strict=True):
            rows, columns = np.nonzero(Subject(owner, kind).shown_in(tags) & (depth > 0))
            if len(rows) < 6:
                continue
            across, down = np.median(depth[rows, columns]) * np.divide(angles, spread)
            if len(rows) * across * down > 1:
                offsets = ((columns - np.median(columns)) * across) ** 2 + (
                    (rows - np.median(rows)) * down
                ) ** 2
                plane[rows, columns] = np.exp((offsets.min() - offsets) / 2)
    halved = heat.reshape(2, len(depth) // 2, 2, -1, 2).max(axis=(2, 4))
    return depth, angles, np.rint(255 * halved)
