"""The graph's plain classes in one process, on a bus whose order, losses and time a test controls."""

import random
import time
from collections import defaultdict, deque
from dataclasses import replace

from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.embedded_base import EmbeddedBase, Simulation
from edi_marl_ros.nodes.onboard.clocked import ClockedRobot
from edi_marl_ros.nodes.onboard.lockstep import LockStepRobot
from edi_marl_ros.nodes.supervision.clocked import ClockedSupervisor
from edi_marl_ros.nodes.supervision.lockstep import LockStepSupervisor


class Port:
    """One node's side of the bus. Like DDS, it keeps order within a topic and none across topics."""

    def __init__(self, graph, offset):
        self.graph, self.offset, self.queues, self.said = graph, offset, [], []

    def clock(self):
        return self.graph.time + self.offset

    def sender(self, topic, robot=""):
        return lambda value: self.graph.publish(topics.SIM_CMD_VEL if topic is topics.CMD_VEL else topic, value, robot)

    def listen(self, topic, callback, robot=""):
        name = topic.name(robot)
        latched = topic.delivery == "latched" or not self.graph.match.clock
        self.queues.append((name, queue := deque(self.graph.sent[name][-topic.depth :] if latched else ()), callback))
        self.graph.listeners[name].append(queue)

    def deliver(self):
        """Hand over all that has arrived, and return whether there was anything."""
        news = False
        for _, queue, callback in self.queues:
            while queue:
                news = True
                callback(queue.popleft())
        return news

    def say(self, text):
        self.said.append(text)


class Graph:
    """A supervisor, its robots and by default the embedded base. On the clock, each has a clock of its own."""

    def __init__(self, match, seed=0, base=True):
        self.match, self.random, self.time = match, random.Random(seed), 0.0
        self.sent, self.nodes, self.ports = defaultdict(list), {}, {}
        self.listeners, self.filters = defaultdict(list), {}
        """By topic name, a function that changes each value, or loses it by returning None."""
        simulation = Simulation(match.model, match.robots, match.clock, match.stretch, match.scale)
        self.base = self._add("simulator", EmbeddedBase, EmbeddedBase, simulation) if base else None
        self.supervisor = self.start_supervisor(match)
        for name in self.supervisor.names:
            self.start_robot(name)

    def start_supervisor(self, match):
        return self._add("supervisor", LockStepSupervisor, ClockedSupervisor, match)

    def start_robot(self, name, model=None):
        model = replace(self.match, model=model or self.match.model).load()
        return self._add(name, LockStepRobot, ClockedRobot, model, name)

    def kill(self, name):
        del self.nodes[name], self.ports[name]

    def publish(self, topic, value, robot=""):
        name, message = topic.name(robot), topic.type()
        topic.write(message, value)
        value = topic.read(message)
        self.sent[name].append(value)
        if name not in self.filters or (value := self.filters[name](value)) is not None:
            for queue in self.listeners[name]:
                queue.append(value)

    def shuffle(self):
        """Play a lock-step match to its end, delivering what is on its way in a random order."""
        while not self.supervisor.done:
            ready = [(name, entry) for name, port in self.ports.items() for entry in port.queues if entry[1]]
            assert ready, "deadlock"
            name, (_, queue, callback) = self.random.choice(ready)
            callback(queue.popleft())
            while self.nodes[name].advance() <= time.monotonic():
                pass
        return self.supervisor.run

    def settle(self):
        """In lock-step, play until every node waits for the base."""
        busy = True
        while busy:
            busy = False
            for name, node in self.nodes.items():
                if self.ports[name].deliver() or self.ports[name].due <= 0:
                    busy, self.ports[name].due = True, node.advance() - time.monotonic()

    def until(self, condition, seconds=120):
        """Let time pass on the clock until the condition holds, and return how long that took."""
        began = self.time
        while not condition():
            assert self.time - began < seconds, "the condition never held"
            self.time += 0.005
            for name, node in self.nodes.items():
                port = self.ports[name]
                if port.deliver() or port.clock() >= port.due:
                    port.due = node.advance()
        return self.time - began

    def wait(self, seconds):
        end = self.time + seconds
        self.until(lambda: self.time >= end)

    def commands(self, robot):
        return self.sent[topics.SIM_CMD_VEL.name(robot)]

    def _add(self, name, in_lock_step, on_the_clock, *arguments):
        port = self.ports[name] = Port(self, self.random.uniform(-1e5, 1e5))
        port.due = port.clock()
        node = on_the_clock(port, *arguments, port.clock) if self.match.clock else in_lock_step(port, *arguments)
        self.nodes[name] = node
        return node
