"""A detector's messages, and a colour camera beside the depth camera of `wall`."""

import numpy as np

from depth_tracker_ros import Box, Camera
from depth_tracker_ros.core.transforms import Transform
from depth_tracker_ros.messages.depth import camera_info_message, image_message
from depth_tracker_ros.messages.detections import ARRAYS, DETECTION, DETECTION_ARRAY
from depth_tracker_ros.messages.header import header_message
from depth_tracker_ros.messages.transforms import TF_STATIC, tf_message
from depth_tracker_ros.sources.entries import OPTICAL_FRAME

from . import wall

COLOUR, COLOUR_FRAME = Camera(1280, 720, 900.0, 900.0, 639.5, 359.5), "colour_optical_frame"
BASELINE = 0.2  # m to the right
MOUNT = Transform(OPTICAL_FRAME, COLOUR_FRAME, 0, (BASELINE, 0.0, 0.0), (0.0, 0.0, 0.0, 1.0), True)
REPLAY = (
    "--detections /boxes --set detector.camera_info_topic=/colour/camera_info "
    "--set detector.classes=person --set target.count=2"
)


def in_colour(box, z):
    """The box of a plate at `z` metres, as the colour camera sees it."""
    scale, (x, y) = COLOUR.fx / wall.CAMERA.fx, box.centre
    x, y = 640 + (x - 320) * scale - COLOUR.fx * BASELINE / z, 360 + (y - 240) * scale
    return Box.around(x, y, box.w * scale, box.h * scale)


def header(new, stamp, frame_id):
    return header_message(new, round(stamp * 1e6) * 1000, frame_id)


def detection(new, box, stamp=0.0, frame_id="", class_id="person", score=0.9, name=""):
    pose = new(
        "geometry_msgs/msg/Pose",
        position=new("geometry_msgs/msg/Point", x=0.0, y=0.0, z=0.0),
        orientation=new("geometry_msgs/msg/Quaternion", x=0.0, y=0.0, z=0.0, w=1.0),
    )
    hypothesis = new(
        "vision_msgs/msg/ObjectHypothesisWithPose",
        hypothesis=new("vision_msgs/msg/ObjectHypothesis", class_id=class_id, score=score),
        pose=new("geometry_msgs/msg/PoseWithCovariance", pose=pose, covariance=np.zeros(36)),
    )
    x, y, w, h = map(float, (*box.centre, box.w, box.h))
    middle = new("vision_msgs/msg/Point2D", x=x, y=y)
    centre = new("vision_msgs/msg/Pose2D", position=middle, theta=0.0)
    bbox = new("vision_msgs/msg/BoundingBox2D", center=centre, size_x=w, size_y=h)
    return new(
        DETECTION, header=header(new, stamp, frame_id), results=[hypothesis], bbox=bbox, id=name
    )


def detections(new, boxes, stamp, frame_id="", **details):
    every = [detection(new, box, **details) for box in boxes]
    return new(DETECTION_ARRAY, header=header(new, stamp, frame_id), detections=every)


def yolo_array(new, boxes, stamp, frame_id=""):
    """As yolo_ros sends them."""
    every = []
    for each in detections(new, boxes, stamp).detections:
        bbox, pose = each.bbox, each.results[0].pose.pose
        middle = new("yolo_msgs/msg/Point2D", x=bbox.center.position.x, y=bbox.center.position.y)
        nothing = new("geometry_msgs/msg/Vector3", x=0.0, y=0.0, z=0.0)
        fields = {
            "bbox": new(
                "yolo_msgs/msg/BoundingBox2D",
                center=new("yolo_msgs/msg/Pose2D", position=middle, theta=0.0),
                size=new("yolo_msgs/msg/Vector2", x=bbox.size_x, y=bbox.size_y),
            ),
            "bbox3d": new("yolo_msgs/msg/BoundingBox3D", center=pose, size=nothing, frame_id=""),
            "mask": new("yolo_msgs/msg/Mask", height=0, width=0, data=[]),
            "keypoints": new("yolo_msgs/msg/KeyPoint2DArray", data=[]),
            "keypoints3d": new("yolo_msgs/msg/KeyPoint3DArray", data=[], frame_id=""),
        }
        label = {"class_id": 0, "class_name": "person", "score": 0.9, "id": ""}
        every.append(new("yolo_msgs/msg/Detection", **label, **fields))
    return new(ARRAYS[1], header=header(new, stamp, frame_id), detections=every)


def yolo_result(new, boxes, stamp, frame_id=""):
    """As ultralytics_ros sends them: only the outermost header is filled."""
    array = detections(new, boxes, 0)
    return new(ARRAYS[2], header=header(new, stamp, frame_id), detections=array, masks=[])


def film(frames=36, period=6, late=4):
    """Each depth image, after the colour boxes that come before it with their stamp, if any do."""
    for index in range(frames):
        then, seen = index - late, None
        if then >= 0 and then % period == 0:
            boxes = [in_colour(wall.moved(3 * then), 1.5).scaled(1.1), in_colour(wall.OTHER, 2)]
            seen = boxes, wall.stamp(then) + 0.005
        yield wall.image(wall.moved(3 * index), (wall.OTHER, 2000)), seen


def write_film(folder, array=detections):
    """As a bag, with the arrays on /boxes and each one's first box on /box."""
    from depth_tracker_ros.sources.bags.types import new_message as new
    from depth_tracker_ros.sources.bags.writer import write_bag

    with write_bag(folder, {}) as write:
        write(TF_STATIC, 1, tf_message(new, [MOUNT]))
        info = camera_info_message(new, header(new, 0, COLOUR_FRAME), COLOUR)
        write("/colour/camera_info", 2, info)
        for index, (depth, seen) in enumerate(film()):
            time = round(wall.stamp(index) * 1e9)
            if seen:
                write("/boxes", time, array(new, *seen, COLOUR_FRAME))
                write("/box", time, detection(new, seen[0][0], seen[1], COLOUR_FRAME))
            own = header(new, wall.stamp(index), OPTICAL_FRAME)
            write("/depth/camera_info", time + 1, camera_info_message(new, own, wall.CAMERA))
            write("/depth/image_raw", time + 2, image_message(new, own, depth))
