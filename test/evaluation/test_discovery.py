"""Which recordings a folder holds. Only names matter here, so most files are empty."""

import numpy as np
import pytest

from depth_tracker_ros.evaluation.discovery import find_sequences
from depth_tracker_ros.evaluation.mot import write_zip
from depth_tracker_ros.evaluation.sequences import Sequence
from support.recordings import encoded

ROW = "1,1,0,0,9,9,1,1,1\n"
METADATA = (
    "rosbag2_bagfile_information: {relative_file_paths: [a.db3], topics_with_message_count: []}"
)


def lay_out(root, names):
    """NAME-*.png stands for three images, which are in colour if the name says so."""
    for name in names.split():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if "*" in name:
            pixels = np.ones((8, 8, 3), np.uint8) if "rgb" in name else np.ones((8, 8), np.uint16)
            for number in "123":
                path.with_name(path.name.replace("*", number)).write_bytes(encoded(pixels))
        elif path.suffix == ".zip":
            write_zip(path, {"gt/gt.txt": ROW})
        else:
            path.write_text(METADATA if path.name == "metadata.yaml" else ROW)


def found_in(root):
    """A + marks those that have labels."""
    sequences = (Sequence(place, site=site) for place, site in find_sequences(str(root)))
    return " ".join(sequence.name + "+" * sequence.has_labels for sequence in sequences)


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("a.db3 b.mcap b.labels.csv c/d/e.BAG", "a.db3 b.mcap+ c/d"),
        ("a.db3 good/frames.json good/labels.csv", "a.db3 good+"),
        ("a.db3 labels.csv", "root+"),
        ("a.db3 labels.csv below/b.db3", "root+ below"),
        ("x/a_0.db3 x/a_1.db3 x/gt/gt.txt", "x+"),
        ("x/take_1.mcap x/take_2.mcap x/take_2.labels.csv", "x/take_1.mcap x/take_2.mcap+"),
        ("x/a.db3 x/metadata.yaml x/extra.mcap", "x x/extra.mcap"),
        ("x/a.db3 x/a.db3.zstd x/metadata.yaml x/a.zip", "x+"),
        ("x/a.db3 x/metadata.yaml x/task_7/gt/gt.txt x/task_7.zip", "x+"),
        ("a.mcap a.zip b.mcap b/gt/gt.txt c.db3.zstd c.labels.csv", "a.mcap+ b.mcap+ c.db3.zstd+"),
        ("x/depth/d*.png x/ir/i*.png x/groundtruth.txt shots/rgb*.png .old/a.db3", "x+"),
        ("x/frames.json x/rgb/rgb*.png x/again/frames.json y/z/d*.png", "x x/again y/z"),
        ("a.db3 gone.labels.csv packed.tar.gz", "a.db3 gone.labels.csv packed.tar.gz"),
        ("x/labels.csv y/metadata.yaml z/gt/gt.txt", "x+ y z+"),
    ],
)
def test_nothing_is_passed_over_and_nothing_is_found_twice(tmp_path, names, expected):
    lay_out(tmp_path / "root", names)
    assert found_in(tmp_path / "root") == expected


def test_links_are_followed_but_not_in_circles_and_a_broken_one_is_named(tmp_path):
    lay_out(tmp_path, "far/walk/a.db3 root/x/a.db3")
    for name, target in ("site", "far"), ("x/up", "root"), ("lost.mcap", "nowhere"):
        (tmp_path / "root" / name).symlink_to(tmp_path / target)
    assert found_in(tmp_path / "root") == "lost.mcap site/walk x"
