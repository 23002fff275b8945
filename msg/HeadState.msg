# Where the primary target's head points, and whether the driver looks at the road.

# Of the depth image.
std_msgs/Header header

# Empty while there is no target.
string track_id

# Between the eyes, with x out of the face, y to its left and z up. NaN if the fit is doubtful.
geometry_msgs/Pose pose

# Radians from the driver's usual direction: to their left, downwards, and towards their right
# shoulder. NaN if there is no pose, or until that direction is learned.
float32 yaw
float32 pitch
float32 roll

# unknown  the usual direction is not learned yet
# ahead    the head points near it
# away     further from it than head.away_angle
# down     lower than head.down_angle
# covered  the face cannot be seen, and the seat is not seen to be empty
# absent   the camera sees through the place where the head usually is
string attention

# Seconds that the present look away or down has lasted; 0 if there is none.
float32 away_for

# Seconds spent away or down in the last 30.
float32 away_in_30s

# Drops of the head in the last 60 seconds that came back up within 3.
uint32 nods_in_60s
