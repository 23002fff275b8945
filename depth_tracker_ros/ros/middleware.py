"""What each middleware needs before it carries large images."""

from __future__ import annotations

CYCLONE_BUFFER = 8 * 2**20  # bytes


def loss_remedy(middleware: str, is_best_effort: bool) -> str:
    """For images that get lost on the way. `middleware` is a name such as `rmw_fastrtps_cpp`."""
    if "cyclonedds" in middleware:  # it sends by UDP even within a host, reliable or not
        return (
            "Cyclone DDS loses large images in Linux's small receive buffers; run: sudo sysctl -w "
            f"net.core.rmem_max={CYCLONE_BUFFER} net.core.rmem_default={CYCLONE_BUFFER}, "
            "and restart the node"
        )
    if not is_best_effort:
        return "check the camera and the load; across a network, use its compressedDepth topic"
    profile = ", or start it with this package's Fast DDS profile" * ("fastrtps" in middleware)
    return f"best effort loses large images; make the publisher reliable{profile}"
