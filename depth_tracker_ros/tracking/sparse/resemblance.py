"""How like a target thing another view is. `signature.likeness` turns these features into odds."""

from __future__ import annotations

import math

import cv2
import numpy as np

from .detection import Detection
from .memory import Memory, Patch
from .perceptron import squashed
from .window import OUTSIDE

FEATURES = 11
GRAIN = 2.0  # codes of depth within which two surfaces are alike


def resemblance(found: Detection, patch: Patch, memory: Memory) -> np.ndarray:
    look, (planes, size) = found.look, memory.clear_view
    (codes, mask, _), (known_codes, known_mask, _) = patch.planes, planes
    common = cv2.min(mask, known_mask)
    is_read = ((common > 255 / 2) & (cv2.min(codes, known_codes) > OUTSIDE)).view(np.uint8)
    relief, known_relief, change = (
        math.log(cv2.meanStdDev(image, mask=is_read)[1].item() + GRAIN)
        for image in (codes, known_codes, np.subtract(codes, known_codes, dtype=np.int16))
    )
    return np.array(
        [
            # What the network says, when it is shown the memory.
            squashed(look.same),
            look.crispness,
            squashed(look.head),
            abs(squashed(look.head) - squashed(memory.head)),
            # What the sparse model cannot explain.
            math.sqrt(patch.misfit),
            # Size, outline and relief, beside those of the last clear view.
            *(
                math.sqrt(abs(math.log(now / then)))
                for now, then in zip(found.size, size, strict=True)
            ),
            cv2.sumElems(common)[0] / max(cv2.sumElems(cv2.max(mask, known_mask))[0], 1),
            change,
            abs(relief - known_relief),
            known_relief,
        ]
    )
