import json
import random

import numpy as np
import pytest

from edi_marl_ros.comm.fields import Field, Schema
from edi_marl_ros.comm.message import Message, address, read

SENDERS = {address("robot_3"): "robot_3"}
MESSAGE = Message("robot_3", 70_000, (0.25, -1.5, 3.0, 0.125))


@pytest.mark.parametrize(
    "carry", [lambda m: m, tuple, lambda m: json.loads(json.dumps(m)), bytes, lambda m: bytearray(bytes(m))]
)
def test_a_message_may_be_carried_any_way(carry):
    assert read(carry(MESSAGE), SENDERS, 4) == MESSAGE


def test_a_position_and_a_goal_take_24_bytes():
    assert len(bytes(MESSAGE)) == 24


def test_no_two_robots_of_the_largest_team_share_an_address():
    assert len({address(f"{group}_{n}") for group in ("robot", "predator") for n in range(256)}) == 512


@pytest.mark.parametrize(
    "data",
    [
        *(MESSAGE._replace(step=step) for step in (-1, 1.5, np.nan, np.inf, 2**40, "x", None)),
        *(MESSAGE._replace(values=values) for values in ((0, 0), (0, 0, 0, np.nan), (0, 0, 0, "x"), 5, None)),
        *(MESSAGE._replace(sender=name) for name in ("robot_4", 3, None)),
        *(bytes(MESSAGE)[:-1], bytes(MESSAGE) + b"0", b"", (), "abc", 7, {"sender": 1}),
    ],
)
def test_anything_else_is_no_message(data):
    assert read(data, SENDERS, 4) is None


def test_damaged_bytes_give_finite_values_or_nothing():
    rng = random.Random(0)
    read_back = [read(bytes(MESSAGE)[:8] + rng.randbytes(16), SENDERS, 4) for _ in range(2000)]
    assert None in read_back and all(np.isfinite(message.values).all() for message in read_back if message)


def test_named_fields_come_back_from_a_row():
    schema = Schema((Field("at", "point", (2,)), Field("charge", "scalar", ()), Field("path", "point", (2, 2))))
    values = {name: np.random.default_rng(0).random((5, *shape)) for name, _, shape in schema.fields}
    assert schema.labels == ("at_x", "at_y", "charge", "path_0_x", "path_0_y", "path_1_x", "path_1_y")
    for name, value in schema.unpack(schema.pack(values)).items():
        assert np.array_equal(value, values[name])
