import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest
from support.air import free_ports

from edi_marl_ros import config
from edi_marl_ros.errors import UserError
from edi_marl_ros.radio.air.datagram import Kind
from edi_marl_ros.radio.air.keys import make_key, read_key
from edi_marl_ros.radio.air.udp import RadioSettings

MULTICAST = """
import subprocess, sys, time
from edi_marl_ros.errors import UserError
from edi_marl_ros.radio.air.udp import RadioSettings

settings = RadioSettings(sys.argv[1])
try:
    settings.open().__enter__()
except UserError as error:
    print(error)
subprocess.run("ip link set lo up && ip route add 224.0.0.0/4 dev lo", shell=True, check=True)
with settings.open() as one, settings.open() as other:
    while not (heard := other.receive()):
        one.receive(), one.send(200, b"hello"), time.sleep(0.02)
    subprocess.run("ip link set lo down", shell=True, check=True)
    one.send(200, b"lost")
    print(heard[0].payload, one.dropped["unsent"])
"""


@pytest.fixture
def key(tmp_path):
    make_key(path := tmp_path / "fleet.key")
    return path


def test_a_key_is_random_private_and_never_overwritten(key, tmp_path):
    make_key(other := tmp_path / "new" / "other.key")
    before = read_key(key)
    assert (len(before), key.stat().st_mode & 0o777) == (32, 0o600)
    assert before != read_key(other)
    with pytest.raises(UserError, match="already exists"):
        make_key(key)
    key.write_bytes(b"\xef\xbb\xbf" + key.read_bytes().upper().replace(b"\n", b" \r\n\r\n"))
    assert read_key(key) == before


@pytest.mark.parametrize("text", ["", "hunter2", "ab" * 31, "ab" * 33])
def test_anything_else_is_refused_as_a_key_without_being_quoted(key, text):
    key.write_text(text)
    with pytest.raises(UserError, match=r"fleet.key is not a key file, which holds 64 hexadecimal digits in UTF-8$"):
        read_key(key)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("port: 5", "key is missing"),
        ("{key: k, group: 127.0.0.1}", "must be a multicast address"),
        ("{key: k, group: 239.0.0.1, peers: [a]}", "not both"),
        ("{key: k, peers: ['a:b']}", "host:port"),
        ("{key: k, peers: ['a:70000']}", "host:port"),
        ("{key: k, interface: wlan0}", "interface must be an IPv4 address"),
    ],
)
def test_senseless_settings_are_refused(text, cause):
    with pytest.raises(UserError, match=cause):
        config.build(RadioSettings, config.parse(text))


def test_peers_hear_each_other_past_an_absent_one_and_an_oversized_datagram(key):
    ports = free_ports(3)
    peers = tuple(f"127.0.0.1:{port}" for port in ports)
    settings = [RadioSettings(key.name, peers=peers, port=port, interface="127.0.0.1") for port in ports]
    with ExitStack() as stack:
        one, other = (stack.enter_context(each.open(key.parent)) for each in settings[:2])
        with pytest.raises(UserError, match=f"cannot listen on 127.0.0.1, port {ports[0]}: Address already in use"):
            stack.enter_context(settings[0].open(key.parent))
        stack.enter_context(socket.socket(type=socket.SOCK_DGRAM)).sendto(bytes(9000), ("127.0.0.1", ports[1]))
        deadline = time.monotonic() + 60
        while not (heard := other.receive()):
            assert time.monotonic() < deadline
            one.receive()
            one.send(Kind.STATE, b"hello")
            time.sleep(0.02)
        assert (heard[0][:2], other.dropped["oversized"]) == ((Kind.STATE, b"hello"), 1)


def test_multicast_in_a_network_of_its_own(key):
    alone = ["unshare", "--map-root-user", "--net"]
    if subprocess.run(" ".join([*alone, "ip link"]), shell=True, capture_output=True).returncode:
        pytest.skip("this needs a network namespace and iproute2")
    said = subprocess.check_output([*alone, sys.executable, "-c", MULTICAST, key], text=True, timeout=60)
    assert "cannot join the group 239.255.69.68" in said
    assert "b'hello' 1" in said
