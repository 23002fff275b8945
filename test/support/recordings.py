"""Depth messages in every encoding, and bags of them in every format."""

import gzip
import struct
from array import array

import cv2
import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from depth_tracker_ros.messages.beacon import BEACON
from depth_tracker_ros.messages.depth import COMPRESSED_IMAGE, IMAGE, camera_info_message
from depth_tracker_ros.messages.header import header_message, nanoseconds
from depth_tracker_ros.messages.transforms import TF_MESSAGE
from depth_tracker_ros.sources.bags.types import new_message, typestore

DEPTH = "/camera/depth/image_raw"
INFO = "/camera/depth/camera_info"
FORMS = [
    *("sqlite3", "sqlite3 file", "sqlite3 message"),
    *("mcap", "mcap file", "mcap message", "mcap storage"),
    *("ros1", "ros1 bz2", "ros1 lz4"),
]


def header(index=0, frame_id="optical"):
    return header_message(new_message, 100 * 10**9 + round(index / 30 * 1e6) * 1000, frame_id)


def raw(millimetres, index=0, encoding="16UC1", padding=0, big_endian=False):
    pixels = (millimetres / 1000).astype(np.float32) if encoding == "32FC1" else millimetres
    pixels = pixels.astype(pixels.dtype.newbyteorder(">" if big_endian else "<"), order="C")
    rows = np.pad(pixels.reshape(len(pixels), -1).view(np.uint8), ((0, 0), (0, padding)))
    return new_message(
        IMAGE,
        header=header(index),
        height=pixels.shape[0],
        width=pixels.shape[1],
        encoding=encoding,
        is_bigendian=int(big_endian),
        step=rows.shape[1],
        data=rows.ravel(),
    )


def beacon(position, index=0, new=new_message, own_header=None):
    """Good to 0.3 m."""
    x, y, z = position
    pose = new(
        "geometry_msgs/msg/Pose",
        position=new("geometry_msgs/msg/Point", x=x, y=y, z=z),
        orientation=new("geometry_msgs/msg/Quaternion", x=0.0, y=0.0, z=0.0, w=1.0),
    )
    uncertain = new(
        "geometry_msgs/msg/PoseWithCovariance", pose=pose, covariance=0.09 * np.eye(6).ravel()
    )
    return new(BEACON, header=own_header or header(index), pose=uncertain)


def colour(index=0):
    return raw(np.full((48, 64, 3), 90, np.uint8), index, "rgb8")


def compressed(form, payload, index=0):
    return new_message(
        COMPRESSED_IMAGE, header=header(index), format=form, data=array("B", payload)
    )


def encoded(pixels, suffix=".png"):
    return cv2.imencode(suffix, pixels)[1].tobytes()


def compressed_depth(levels, index=0, codec="png", encoding="16UC1", a=0.0, b=0.0):
    payload = struct.pack("<iff", 0, a, b) + (rvl(levels) if codec == "rvl" else encoded(levels))
    return compressed(f"{encoding}; compressedDepth {codec}".strip(), payload, index)


def zstd(image, index=0):
    """A raw image as image_transport's `zstd` sends it."""
    name = image.encoding.encode()
    head = struct.pack(
        "<IIBII", image.height, image.width, image.is_bigendian, image.step, len(name)
    )
    return compressed("zstd", head + name + gzip.compress(bytes(image.data), 1), index)


def rvl(levels):
    """One value at a time, as the format is defined; it shares nothing with the decoder."""
    pixels, values = levels.astype(np.int16).ravel().tolist(), []
    position = previous = 0
    while position < len(pixels):
        for wants_zeros in (True, False):
            start = position
            while position < len(pixels) and (pixels[position] == 0) == wants_zeros:
                position += 1
            values.append(position - start)
        for pixel in pixels[start:position]:
            step, previous = pixel - previous, pixel
            values.append(2 * step if step >= 0 else -2 * step - 1)
    digits = ""
    for value in values:
        while value > 7:
            digits += f"{value % 8 + 8:x}"
            value //= 8
        digits += str(value)
    words = [int(digits[at : at + 8].ljust(8, "0"), 16) for at in range(0, len(digits), 8)]
    return struct.pack(f"<II{len(words)}I", levels.shape[1], levels.shape[0], *words)


def info(camera, index=0, frame_id="optical"):
    return camera_info_message(new_message, header(index, frame_id), camera)


def write(path, messages, form="sqlite3", image_tail=b""):
    """The path of a new bag of (topic, message, time). With no time, a message's stamp is used."""
    storage, _, compression = form.upper().partition(" ")
    store = typestore()
    if storage == "ROS1":
        path, store = path.with_suffix(".bag"), get_typestore(Stores.ROS1_NOETIC)
        store.register(
            get_types_from_msg("geometry_msgs/TransformStamped[] transforms", TF_MESSAGE)
        )
        writer = rosbag1.Writer(path)
        if compression:
            writer.set_compression(writer.CompressionFormat[compression])
    else:
        writer = rosbag2.Writer(path, version=9, storage_plugin=rosbag2.StoragePlugin[storage])
        mode = rosbag2.CompressionMode[compression or "NONE"]
        writer.set_compression(mode, rosbag2.CompressionFormat.ZSTD)
    connections = {}
    with writer:
        for topic, message, *time in messages:
            kind = message.__msgtype__
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=store)
            data = typestore().serialize_cdr(message, kind)
            if storage == "ROS1":
                data = bytes(typestore().cdr_to_ros1(data, kind)) + image_tail * (kind == IMAGE)
            writer.write(connections[topic], *time or [nanoseconds(message.header.stamp)], data)
    return path


def storage_file(bag):
    return bag if bag.is_file() else next(p for p in bag.iterdir() if p.suffix != ".yaml")


def cut(path, share):
    data = path.read_bytes()
    path.write_bytes(data[: int(len(data) * share)])
