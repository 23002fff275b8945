"""The wire layouts of the detectors that have a message of their own, by package.

Bags are read with them. The node takes the type from the detector's own package.
"""

_XY = "float64 x\nfloat64 y\n"

DEFINITIONS = {
    "yolo_msgs": {
        "Point2D": _XY,
        "Vector2": _XY,
        "Pose2D": "Point2D position\nfloat64 theta\n",
        "BoundingBox2D": "Pose2D center\nVector2 size\n",
        "BoundingBox3D": "geometry_msgs/Pose center\ngeometry_msgs/Vector3 size\nstring frame_id\n",
        "Mask": "int32 height\nint32 width\nPoint2D[] data\n",
        "KeyPoint2D": "int32 id\nPoint2D point\nfloat64 score\n",
        "KeyPoint3D": "int32 id\ngeometry_msgs/Point point\nfloat64 score\n",
        "KeyPoint2DArray": "KeyPoint2D[] data\n",
        "KeyPoint3DArray": "KeyPoint3D[] data\nstring frame_id\n",
        "Detection": (
            "int32 class_id\nstring class_name\nfloat64 score\nstring id\n"
            "BoundingBox2D bbox\nBoundingBox3D bbox3d\nMask mask\n"
            "KeyPoint2DArray keypoints\nKeyPoint3DArray keypoints3d\n"
        ),
        "DetectionArray": "std_msgs/Header header\nDetection[] detections\n",
    },
    "ultralytics_ros": {
        "YoloResult": (
            "std_msgs/Header header\nvision_msgs/Detection2DArray detections\n"
            "sensor_msgs/Image[] masks\n"
        ),
    },
}
