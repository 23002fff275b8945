# Every setting at its default. Copy it, or just the lines that you change, and pass the copy as
# params_file:= to a launch file or as --config to depth-tracker. Written by `make settings`.
/**:
  ros__parameters:

    # The tracker. Give one of sparse, sparse_paper, ipca, dikt, struck, boosting, gkt, mean_shift,
    # kpf, mkt, svt, kfd.
    method: "sparse"

    # How a lost target is searched for. Give one of window, tld, none.
    recovery: "tld"

    # The same seed and input give the same output. Give a whole number from 0 to 2147483647.
    seed: 0

    # The depth images. Give text.
    depth_topic: "/camera/depth/image_raw"

    # The calibration; empty means beside the depth topic. Give text.
    camera_info_topic: ""

    # The fixed TF frame in which targets are followed; empty ignores TF. Give text.
    world_frame: "odom"

    # Configure and activate the node when it starts. Give true or false.
    autostart: true

    # Start on this x, y, w, h in the first usable frame. Give 4 numbers (px).
    # target.box: []

    # Start on the object under this x, y in the first usable frame. Give 2 numbers (px).
    # target.point: []

    # Label of the published hypothesis. Give text.
    target.class_id: "target"

    # With no target, start on the nearest object in the region and band. Give true or false.
    target.nearest: false

    # What `nearest` takes. `auto` is `person` if `class_id` reads like person or pedestrian, `head`
    # if like face or head, and otherwise `any`. Give one of auto, any, person, head.
    target.kind: "auto"

    # Where `nearest` looks: x, y, w, h. Give 4 numbers from 0 to 1 (share of the image).
    target.region: [0.0, 0.0, 1.0, 1.0]

    # Depths between which `nearest` looks. Give 2 numbers from 0 to 65 (m).
    target.band: [0.3, 6.0]

    # Least and greatest extent of an object that `nearest` takes, if `kind` is `any`. Give 2
    # numbers from 0 to 65 (m).
    target.size: [0.05, 2.5]

    # Start on only this much of the top of a found object, such as a head; 0 takes it all. Give a
    # number from 0 to 10 (m).
    target.top: 0.0

    # No track starts by itself while there are this many. Above 1, you choose the primary. Give a
    # whole number from 1 to 64.
    target.count: 1

    # Loss after which a track that started by itself ends, unless it is the primary. Give a number
    # from 0.1 to 3600 (s).
    target.expire_after: 3.0

    # Loss after which `nearest` or a detector may replace the primary target; 0 is never. Give a
    # number from 0 to 3600 (s).
    target.restart_after: 0.0

    # The target's greatest speed, which sets the estimate's bounds. Give a number from 0.01 to 100
    # (m/s).
    target.max_speed: 3.0

    # The classes whose boxes count and may start a track. With none, every box counts, and none on
    # `~/candidates` starts one. Give a list of names.
    # detector.classes: []

    # A box with a lower score is ignored. Give a number from 0 to 1.
    detector.min_score: 0.3

    # The boxes' ids name individuals. The target's id then restores it at any time, and another id
    # vetoes. Give true or false.
    detector.trust_ids: false

    # The calibration of the detector's camera; empty if its boxes are in depth pixels. Give text.
    detector.camera_info_topic: ""

    # Width and height of the image that boxes are measured in, if it is not the camera's. Give 2
    # numbers from 1 to 32000 (px).
    # detector.image_size: []

    # How the camera's image was brought to `image_size`, about its centre. Give one of stretch,
    # letterbox, crop.
    detector.fit: "stretch"

    # A head that points further than this from its usual direction is `away`. 0.44 is 25°. Give a
    # number from 0.1 to 1.5 (rad).
    head.away_angle: 0.44

    # A head that points this far below its usual direction is `down`. 0.26 is 15°. Give a number
    # from 0.1 to 1.5 (rad).
    head.down_angle: 0.26

    # `latest` skips frames to bound the latency; `all` keeps a backlog, for replay. Give one of
    # latest, all.
    input.queue: "latest"

    # QoS of the depth subscription; `auto` follows the publisher. Give one of auto, reliable,
    # best_effort.
    input.reliability: "auto"

    # Silence after which the camera is reported and the target is lost. Give a number from 0.25 to
    # 3600 (s).
    input.timeout: 1.0

    # Speed of a replay, whose pauses are not reported as silence; 0 for a camera. Give a number
    # from 0 to 1000.
    input.replay_rate: 0.0

    # How old a frame a stamped box may belong to. Give a number from 0 to 10 (s).
    input.history: 2.0

    # Units of depth in a metre; 0 means 1000 for 16-bit images and 1 for float ones. Give a number
    # from 0 to 1000000000.
    input.depth_scale: 0.0

    # Refuse raw 11-bit Kinect disparity that is labelled as millimetres. Give true or false.
    input.check_disparity: true

    # Also publish Autoware's `DetectedObjects` on `~/objects`. Give true or false.
    output.autoware: false

    # Most messages on `~/objects`, since each one ages Autoware's other tracks. Give a number from
    # 1 to 1000 (Hz).
    output.autoware_rate: 10.0

    # `~/follow_pose` is never nearer than this to `base_frame`. Give a number from 0 to 100 (m).
    output.follow_distance: 1.5

    # The TF frame of the robot that follows. Give text.
    output.base_frame: "base_link"

    # Also publish a TF frame for each target that is measured. Give true or false.
    output.tf: false

    # η above which the target is partly occluded. Give a number from 0 to 1.
    occlusion.partial: 0.2

    # η above which the target is lost. Give a number from 0 to 1.
    occlusion.lost: 0.6

    # `sparse` gives a box only if it is the target's with this probability. Raise it for fewer
    # strangers, and more stops. Give a number from 0.5 to 0.999.
    identity.min_probability: 0.7

    # Time unseen after which `sparse` never takes a person back by depth alone; 0 is no limit. Give
    # a number from 0 to 3600 (s).
    identity.confirm_after: 10.0

    # What a person must do for `target.nearest` to start on them, or to confirm that they are the
    # lost target. Give one of none, raised_hand.
    identity.sign: "none"

    # Below this the target is lost; not for `sparse`. Give a number from 0.01 to 1.
    confidence.keep: 0.25

    # A lost target must reach this; not for `sparse`. Give a number from 0.01 to 1.
    confidence.regain: 0.4

    # Least Q of the Kalman filter; more is learned. Give a number from 0.01 to 100 (m²/s³).
    sparse.process_noise: 0.6

    # λ of equation 3. Give a number from 0.001 to 0.2.
    sparse.sparsity: 0.05

    # Most PCA basis vectors. Give a whole number from 0 to 64.
    sparse.basis: 10

    # Most other people or look-alikes that are kept track of. Give a whole number from 0 to 32.
    sparse.bystanders: 8

    # Affine candidates in a frame. Give a whole number from 1 to 5000.
    paper.candidates: 600

    # Standard deviations of x, y, scale, aspect, rotation and skew. Give 6 numbers from 0 to 100.
    paper.motion: [4.0, 4.0, 0.02, 0.1, 0.01, 0.001]

    # Side of a patch. Give a whole number from 8 to 64 (px).
    paper.patch: 32

    # σ of the sigmoid (equation 1). Give a number from 0.0001 to 10 (m).
    paper.sigma: 0.01

    # λ of equation 3. Give a number from 0.001 to 1.
    paper.sparsity: 0.05

    # Most PCA basis vectors. Give a whole number from 1 to 64.
    paper.basis: 10

    # Patches collected for one update. Give a whole number from 1 to 100.
    paper.batch: 5

    # Weight of the past at each update. Give a number from 0 to 1.
    paper.forgetting: 0.95

    # Solver rounds for every candidate. Give a whole number from 1 to 100.
    paper.screening_rounds: 1

    # Best candidates that are solved in full. Give a whole number from 1 to 5000.
    paper.shortlist: 30

    # Solver rounds for the shortlist. Give a whole number from 1 to 1000.
    paper.rounds: 20

    # Most windows scanned in one frame. Give a whole number from 50 to 3000.
    tld.windows: 700

    # Ferns in the ensemble. Give a whole number from 1 to 50.
    tld.ferns: 10

    # Most detections handed to the method. Give a whole number from 1 to 50.
    tld.proposals: 5

    # Time between rounds of learning. Give a number from 0 to 60 (s).
    tld.interval: 0.8

    # Side of the wider search window. Give a number from 1 to 20 (boxes).
    window.span: 3.0

    # Boxes tried in it. Give a whole number from 1 to 5000.
    window.candidates: 600
