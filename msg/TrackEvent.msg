# A change in whom the tracker follows.

# Of the depth image that showed it.
std_msgs/Header header

string track_id

# started      a new track
# lost         it has no box any more
# retaken      it has a box again
# unconfirmed  it is lost, and from now on depth alone may not take it back
# confirmed    it has a box again after that
# ended        the track is gone
string kind

# Why the box is missing, or why the track ended; empty if there is nothing to say.
string reason

# Seconds since the sighting before this image; 0 at a start.
float32 unseen

# Metres from that sighting to where the target now is, or is believed to be; NaN if not known.
float32 distance

# The track's confidence in this image, 0 to 1.
float32 probability
