"""Crowds in MOTChallenge's files, and what TrackEval makes of them."""

from random import Random

FRAMES = 60
# By seed: the MOTA, IDF1 and IDSW of TrackEval 1.3.0's CLEAR and Identity, on these files as read
# by its MotChallenge2DBox for MOT17.
TRACKEVAL = {
    0: (0.0309278351, 0.4641350211, 48),
    1: (-0.0211640212, 0.3333333333, 45),
    2: (0.1387559809, 0.3655462185, 44),
    3: (0.0995260664, 0.3849372385, 42),
    4: (-0.0603015075, 0.3277310924, 49),
    5: (0.1029411765, 0.4637681159, 42),
    6: (-0.0594594595, 0.3982300885, 56),
    7: (0.1400966184, 0.4008438819, 44),
    8: (-0.0360824742, 0.452991453, 39),
    9: (-0.0372340426, 0.3468950749, 50),
}


def write_crowd(seed, result, truth):
    """People close enough to be confused, and tracks that drop out, swap, double and start anew.

    Some labels are ignored, some are distractors, and some frames lack all labels or all boxes.
    """
    draw = Random(seed).random  # the one method whose numbers Python promises to keep

    def near(place, reach):
        return [round(value + reach * (2 * draw() - 1), 2) for value in place]

    places, ids = [near((50, 50), 12) for _ in range(5)], [1, 2, 3, 4, 5]
    boxes, labels = [], []
    for frame in range(1, FRAMES + 1):
        places = [near(place, 1.7) for place in places]
        first, second = int(5 * draw()), int(5 * draw())
        if draw() < 0.1:
            ids[first], ids[second] = ids[second], ids[first]
        if draw() < 0.1:
            ids[first] = max(ids) + 1
        shown, found = (0.85 * (draw() < 0.9) for _ in range(2))
        for name, (x, y) in enumerate(places, 1):
            flag_and_class = ("0,1", "0,8", "0,3", *["1,1"] * 17)[int(20 * draw())]
            if draw() < shown:
                labels.append(f"{frame},{name},{x},{y},20,40,{flag_and_class},1\n")
        for name, place in [*zip(ids, places, strict=True), (1000, places[second])]:
            x, y = near(place, 5)
            if draw() < found:
                boxes.append(f"{frame},{name},{x},{y},20,40,0.9,-1,-1,-1\n")
    result.write_text("".join(boxes))
    truth.write_text("".join(labels))
