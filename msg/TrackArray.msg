# Every target at the time of one depth image. Also sent at 1 Hz while no image arrives.

# The frame is world_frame if TF gave the camera's pose at this stamp. Otherwise it is the image's
# optical frame, and velocities are relative to the camera.
std_msgs/Header header

Track[] tracks
