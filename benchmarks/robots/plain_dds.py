"""The same messages on plain DDS at a fixed rate, with one node in each robot's network namespace: every IP packet.

This is DDS at its cheapest: one participant a robot, best effort, the radio's own payload, and no other topic.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import capture
import hosts
import rclpy
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import UInt8MultiArray

NETWORK = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET", "FASTDDS_BUILTIN_TRANSPORTS": "UDPv4"}
SETTLE = 10.0
"""Seconds for joining, which are counted apart."""


def robot(options: argparse.Namespace) -> None:
    """Once told to, join and publish at each rate in turn. Print how many messages were heard."""
    rclpy.init()
    print(flush=True)
    began, heard = float(input()), []
    node = rclpy.create_node(f"robot_{options.seat}", enable_rosout=False, start_parameter_services=False)
    publisher = node.create_publisher(UInt8MultiArray, f"/robot_{options.seat}/state", qos_profile_sensor_data)
    for other in set(range(options.robots)) - {options.seat}:
        node.create_subscription(UInt8MultiArray, f"/robot_{other}/state", heard.append, qos_profile_sensor_data)
    for turn, rate in enumerate(options.rates):
        for number in range(round(rate * options.seconds)):
            due = began + SETTLE + turn * options.seconds + (number + 0.5) / rate
            while (left := due - time.time()) > 0:
                rclpy.spin_once(node, timeout_sec=left)
            publisher.publish(UInt8MultiArray(data=bytes(options.size)))
    print(len(heard), flush=True)
    input()
    os._exit(0)


def measure(options: argparse.Namespace) -> None:
    """Run the robots, and print the bytes at each rate."""
    names = [f"robot_{seat}" for seat in range(options.robots)]
    with tempfile.TemporaryDirectory() as scratch, hosts.network(names, 0), ExitStack() as stack:
        with capture.capturing(hosts.AIR, "switch", "ip", path := Path(scratch, "air.pcap")):
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "env": os.environ | NETWORK}
            commands = [[*hosts.inside(n), sys.executable, *sys.argv, f"--seat={k}"] for k, n in enumerate(names)]
            robots = [stack.enter_context(subprocess.Popen(command, **pipes)) for command in commands]
            for child in robots:
                child.stdout.readline()
            began = time.time()
            for child in robots:
                print(began, file=child.stdin, flush=True)
            heard = sum(int(child.stdout.readline()) for child in robots)
            time.sleep(2.5)
        for child in robots:
            print(file=child.stdin, flush=True)
        packets = [(packet.time - began - SETTLE, topic, len(packet.data)) for topic, packet in capture.by_topic(path)]
    joining = sum(size for at, _, size in packets if at < 0) / options.robots
    sent = sum(options.rates) * options.seconds * options.robots * (options.robots - 1)
    print(f"joining: {joining:,.0f} B a robot; {heard:,} of {sent:,.0f} messages heard")
    for turn, rate in enumerate(options.rates):
        own = [(topic, size) for at, topic, size in packets if at // options.seconds == turn]
        total, state = sum(size for _, size in own), sum(size for topic, size in own if topic.endswith("state"))
        print(f"{rate} a second: {total / options.seconds / options.robots:,.0f} B/s a robot, {state / total:.1%} own")


def main() -> None:
    """Measure one fleet."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--robots", type=int, default=8)
    parser.add_argument("--size", type=int, default=75, help="bytes of a message")
    parser.add_argument("--rates", type=float, nargs="+", default=[4.0, 2.0], help="messages a second from a robot")
    parser.add_argument("--seconds", type=float, default=30, help="for each rate")
    parser.add_argument("--seat", type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    (measure if options.seat is None else robot)(options)


if __name__ == "__main__":
    main()
