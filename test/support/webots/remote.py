"""The stand-in as separate programs, with the command lines of the real ones.

python -m support.webots.remote webots --port=PORT --mode=MODE WORLD
WEBOTS_CONTROLLER_URL=ipc://PORT/ROBOT python -m support.webots.remote driver -p robot_description:=URDF

SIGUSR1 stands for the play button.
"""

import os
import signal
import sys
import time
from contextlib import suppress
from functools import partial
from multiprocessing import connection
from pathlib import Path

from support.webots.driver import Driver


def address(port):
    return f"/tmp/edi_marl_ros-{os.getuid()}-webots-{port}"


def wait_for_play(engine):
    began = time.monotonic()
    while engine.paused:
        time.sleep(0.05)
    return time.monotonic() - began


def webots(arguments):
    from support.webots import api
    from support.webots.engine import Engine

    options = dict(argument.partition("=")[::2] for argument in arguments)
    engine, objects = Engine(next(argument for argument in arguments if argument.endswith(".wbt"))), {}

    def share(value):
        if type(value).__module__ != api.__name__:
            return False, value
        objects[id(value)] = value
        return True, id(value)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    engine.paused = options["--mode"] == "pause"
    signal.signal(signal.SIGUSR1, lambda *_: setattr(engine, "paused", False))
    wait_for_play(engine)  # The controllers' sockets open only at the first step.
    with suppress(KeyboardInterrupt), connection.Listener(address(options["--port"]), backlog=64) as listener:
        peers = [listener.accept() for _ in engine.robots]
        try:
            for peer in peers:
                peer.send(share(api.Supervisor(engine, peer.recv())))
            began = time.monotonic()
            while engine.quit is None:
                busy = list(peers)
                while busy:
                    for peer in connection.wait(busy):
                        if (request := peer.recv()) is None:
                            busy.remove(peer)
                        else:
                            peer.send(share(getattr(objects[request[0]], request[1])(*request[2:])))
                began += wait_for_play(engine)
                engine.advance()
                if options["--mode"] == "realtime":
                    time.sleep(max(0, began + engine.time - time.monotonic()))
                for peer in peers:
                    peer.send(None)
        except (EOFError, ConnectionError):
            signal.pause()  # Webots waits for a controller that has gone.
    return engine.quit or len(engine.console)


class _Proxy:
    def __init__(self, peer, key):
        self._peer, self._key = peer, key

    def __getattr__(self, method):
        return lambda *arguments: _ask(self._peer, (self._key, method, *arguments))


def _ask(peer, request):
    try:
        peer.send(request)
        shared, value = peer.recv()
    except (EOFError, ConnectionError):
        sys.exit(0)  # So does libController, once Webots has quit.
    return _Proxy(peer, value) if shared else value


def driver(arguments):
    port, name = os.environ["WEBOTS_CONTROLLER_URL"].removeprefix("ipc://").split("/")
    description = dict(argument.partition(":=")[::2] for argument in arguments)["robot_description"]
    deadline = time.monotonic() + 120
    while not Path(address(port)).exists() and time.monotonic() < deadline:
        time.sleep(0.1)
    peer, interrupts = connection.Client(address(port)), []
    signal.signal(signal.SIGINT, lambda *_: interrupts.append(True))
    plugin = Driver(_ask(peer, name), description, partial(print, file=sys.stderr))
    with suppress(EOFError, ConnectionError):
        while not interrupts:
            peer.send(None)
            peer.recv()
            plugin.step()
    signal.alarm(10)  # Fast DDS can hang when its peers leave at the same moment.
    plugin.stop()


if __name__ == "__main__":
    try:
        sys.exit({"webots": webots, "driver": driver}[sys.argv[1]](sys.argv[2:]))
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
