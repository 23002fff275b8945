import pytest

from depth_tracker_ros.ros.middleware import loss_remedy


@pytest.mark.parametrize(
    ("middleware", "is_best_effort", "remedy"),
    [
        ("rmw_fastrtps_cpp", True, "Fast DDS profile"),
        ("rmw_fastrtps_cpp", False, "compressedDepth"),
        ("rmw_cyclonedds_cpp", True, "net.core.rmem_max=8388608"),
        ("rmw_cyclonedds_cpp", False, "net.core.rmem_max=8388608"),
        ("rmw_zenoh_cpp", True, "make the publisher reliable"),
    ],
)
def test_the_remedy_is_for_the_middleware_in_use(middleware, is_best_effort, remedy):
    said = loss_remedy(middleware, is_best_effort)
    assert remedy in said and ("Fast DDS" in said) == ("Fast DDS" in remedy)
