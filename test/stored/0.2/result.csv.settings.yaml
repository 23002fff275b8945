# version: 0.2.0
# source: bag /camera/depth/image_raw
# frames: 4 over 0.3 s
# unit: 1000 to a metre, by convention
# rate: 10.0 Hz
# poses: in odom for 4 of 4 frames; the camera travels 0.0 m
# speed: 62 frames a second, with reading and writing
# looks for: a person
# first box: 56,15,16,48 on frame 0
# tracking: 0.3 s 100% 4 frames
/**:
  ros__parameters:
    method: sparse
    recovery: tld
    seed: 0
    depth_topic: /camera/depth/image_raw
    camera_info_topic: ''
    world_frame: odom
    autostart: true
    target.class_id: person
    target.nearest: true
    target.kind: auto
    target.region: [0.25, 0.0, 0.5, 1.0]
    target.band: [0.8, 3.5]
    target.size: [0.05, 2.5]
    target.top: 0.0
    target.count: 1
    target.expire_after: 3.0
    target.restart_after: 0.0
    target.max_speed: 3.0
    detector.min_score: 0.3
    detector.camera_info_topic: ''
    input.queue: latest
    input.reliability: auto
    input.timeout: 1.0
    input.replay_rate: 0.0
    input.history: 2.0
    input.depth_scale: 0.0
    input.check_disparity: true
    output.autoware: false
    output.autoware_rate: 10.0
    output.tf: false
    occlusion.partial: 0.2
    occlusion.lost: 0.6
    confidence.keep: 0.3
    confidence.regain: 0.4
    sparse.cells: 16
    sparse.process_noise: 0.6
    sparse.memory: 0.6
    sparse.sparsity: 0.05
    sparse.basis: 10
    sparse.model_weight: 1.0
    sparse.bodies: true
    sparse.bystanders: 8
    paper.candidates: 600
    paper.motion: [4.0, 4.0, 0.02, 0.1, 0.01, 0.001]
    paper.patch: 32
    paper.sigma: 0.01
    paper.sparsity: 0.05
    paper.basis: 10
    paper.batch: 5
    paper.forgetting: 0.95
    paper.screening_rounds: 1
    paper.shortlist: 30
    paper.rounds: 20
    tld.windows: 700
    tld.ferns: 10
    tld.proposals: 5
    tld.interval: 0.8
    window.span: 3.0
    window.candidates: 600
# checksum: d416ddd716728641
