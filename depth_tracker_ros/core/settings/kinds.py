"""The kind of target that a class's name means, however it was typed.

A name that is not known lets a track start on any object, so a doubtful one counts as known.
"""

import re
import unicodedata
from difflib import SequenceMatcher
from functools import lru_cache

KIND_OF_CLASS = {"face": "head", "head": "head", "person": "person", "pedestrian": "person"}
PEOPLE = {"people", "human", "man", "men", "woman", "women", "child", "worker", "operator"}
YOLO_PERSON = "0"
# Classes that a detector mistakes for one another.
FAMILIES = ({"car", "van", "truck", "bus", "trailer", "vehicle"}, {"bicycle", "motorcycle"})
ALIKE = 0.8  # share of the letters of two words that match in order


@lru_cache(maxsize=256)
def kind_of_class(class_id: str) -> str:
    """`person`, `head` or `any`. "persn", "Worker 2" and "driverFace" are all understood."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", class_id))
    words = re.findall(r"[^\W\d_]+", spaced.casefold())
    singular = {word.removesuffix("s") for word in words}
    for name, kind in KIND_OF_CLASS.items():
        if name in singular or _is_misspelt("".join(words), name):
            return kind
    return "person" if singular & PEOPLE else "any"


def are_related(first: str, second: str) -> bool:
    """Whether two classes may be meant for one thing, as `pedestrian` and `person` are."""
    names = {first.casefold(), second.casefold()}
    kinds = {"person" if name == YOLO_PERSON else kind_of_class(name) for name in (first, second)}
    is_one_kind = len(kinds) == 1 and kinds != {"any"}
    return len(names) == 1 or is_one_kind or any(names <= family for family in FAMILIES)


def _is_misspelt(word: str, name: str) -> bool:
    if len(word) == len(name) and word[0] == name[0]:  # "fase" is, and "vase" is not
        wrong_letters = sum(typed != meant for typed, meant in zip(word, name, strict=True))
        if wrong_letters <= 1 or sorted(word) == sorted(name):
            return True
    return SequenceMatcher(None, word, name).ratio() >= ALIKE
