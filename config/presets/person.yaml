# Follow a person from a robot: whoever first stands in front of it.
# A lost person is searched for and never replaced; call ~/clear_target to choose again.
/**:
  ros__parameters:
    target.class_id: person
    target.nearest: true
    target.region: [0.25, 0.0, 0.5, 1.0]
    target.band: [0.8, 3.5]
