# What is believed of one target, seen or hidden. Metres and seconds, in the frame of the array.

# Equals the id of its detections.
string id
string class_id

# As in TrackerStatus: tracking, partly_occluded or lost.
string state
string reason
float32 eta
float32 confidence

# The rest is the estimate, which is all NaN if the camera is not calibrated.

# Time since the target was measured; 0 if that was in this image.
float32 unseen

# The centre of the whole target's surface that faces the camera, and its velocity.
geometry_msgs/Point position
geometry_msgs/Vector3 velocity

# Corners of a box that holds the position, unless the target is faster than target.max_speed.
geometry_msgs/Point lower
geometry_msgs/Point upper
