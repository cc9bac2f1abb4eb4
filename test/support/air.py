"""Radios in one process, on an air whose time, losses and delays a test controls."""

import random
import socket
from collections import deque
from contextlib import ExitStack

from edi_marl_ros.radio.air.radio import Radio

KEY = bytes(range(32))


def free_ports(count):
    """Return UDP ports of the loopback interface that nobody uses."""
    with ExitStack() as stack:
        probes = [stack.enter_context(socket.socket(type=socket.SOCK_DGRAM)) for _ in range(count)]
        for probe in probes:
            probe.bind(("127.0.0.1", 0))
        return [probe.getsockname()[1] for probe in probes]


class Station:
    """One machine, with a clock of its own. While it is `deaf`, nothing reaches it."""

    def __init__(self, air, key, rate):
        self.air, self.inbox, self.heard, self.deaf = air, deque(), [], False
        self.offset, self.rate = air.random.uniform(0, 1e6), rate
        self.radio = Radio(key, self, clock=lambda: self.offset + self.rate * air.time)

    def send(self, data):
        air = self.air
        air.log.append(data)
        for station in air.stations:
            if not station.deaf and air.random.random() >= air.loss:
                air.flying.append((air.time + air.random.uniform(*air.delay), station, data))
        return True

    def receive(self):
        return self.inbox.popleft() if self.inbox else None

    @property
    def payloads(self):
        return [heard.payload for heard in self.heard]


class Air:
    """Every datagram that is sent is kept in `log`."""

    def __init__(self, seed=0, loss=0.0, delay=(0.001, 0.001)):
        self.random, self.loss, self.delay = random.Random(seed), loss, delay
        self.time, self.stations, self.flying, self.log = 0.0, [], [], []

    def join(self, key=KEY, rate=1.0):
        self.stations.append(station := Station(self, key, rate))
        return station

    def restart(self, station):
        self.stations.remove(station)
        self.wait(0.05)
        return self.join()

    def wait(self, seconds, step=0.01):
        for _ in range(round(seconds / step)):
            self.time += step
            for due, station, data in self.flying:
                if due <= self.time:
                    station.inbox.append(data)
            self.flying = [entry for entry in self.flying if entry[0] > self.time]
            for station in self.stations:
                station.heard += station.radio.receive()
