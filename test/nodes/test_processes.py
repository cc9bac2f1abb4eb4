import socket

import pytest

from edi_marl_ros import UserError
from edi_marl_ros.nodes.startup import processes


def test_a_run_under_zenoh_is_refused_only_without_a_router(domain, monkeypatch):
    monkeypatch.setenv("RMW_IMPLEMENTATION", "rmw_zenoh_cpp")
    monkeypatch.setattr(processes, "ROUTER_WAIT", 0.2)
    with socket.socket() as router:
        router.bind(("127.0.0.1", 0))
        monkeypatch.setattr(processes, "ROUTER", router.getsockname())
        with pytest.raises(UserError, match="ros2 run rmw_zenoh_cpp rmw_zenohd"):
            processes.claim()
        router.listen()
        processes.claim().close()
