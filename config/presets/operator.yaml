# Follow whoever faces the camera and holds a hand up for a second. After 5 s unseen, they must
# do so again. Call ~/clear_target to pair with someone else.
/**:
  ros__parameters:
    target.class_id: person
    target.nearest: true
    target.region: [0.25, 0.0, 0.5, 1.0]
    target.band: [0.8, 4.5]  # a raised hand shows only from further off
    identity.sign: raised_hand
    identity.confirm_after: 5.0
