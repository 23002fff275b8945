# Follow everyone in view. Nobody is the primary target until you choose: call ~/select_target.
/**:
  ros__parameters:
    target.class_id: person
    target.nearest: true
    target.count: 12
    target.band: [0.5, 6.0]
