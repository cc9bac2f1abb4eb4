import pytest
from support.graph import small_model
from support.lab import mixed_fleet, save_fleet

from edi_marl_ros import UserError
from edi_marl_ros.hardware.setup.deployment import deploy, on_hardware
from edi_marl_ros.hardware.setup.fleet import Arena, Fleet, load_fleet, locate
from edi_marl_ros.hardware.setup.member import Member
from edi_marl_ros.nodes.graph.match import Match

DRIVER = {"topic": "/base/cmd_vel"}


def changed(**changes):
    fleet = mixed_fleet()
    for key, value in changes.items():
        section = fleet["robots"] if key in fleet["robots"] else fleet
        section[key] = section[key] | value if isinstance(value, dict) else value
    return fleet


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"namespace": "bench a"}, "namespace must be a ROS name"),
        ({"arena": {"size": 2000}}, "in metres"),
        ({"emulator": ""}, "emulator has no value; give a port to rehearse"),
        ({"radio": ""}, "radio has no value"),
        ({"arena": {"up": "x"}}, "choose from z, y"),
        ({"arena": {"rotaton": 3}}, "did you mean 'arena.rotation'"),
        ({"prey": {"address": 3656}}, "3656 is given twice"),
        ({"prey": {"address": 70000}}, "address must be from 1 to 65,535"),
        ({"prey": {"start": None}}, "robots.prey: odometry needs start"),
        ({"prey": {"start": [0.7, 0, 0]}}, "outside the arena"),
        ({"prey": {"marker": [0, 0, 90]}}, "marker is for motion capture"),
        ({"prey": {"kind": "thymio"}}, "elisa3, epuck"),
        ({"predator_1": {"pose": "/lab/a"}}, "/lab/a is given twice"),
        ({"predator_1": {"pose": "/predator_1/pose"}}, "one of the game's own topics"),
        ({"predator_1": {"pose": "/lab/{0}"}}, "not a full topic name"),
        ({"predator_1": {"pose": "webcam"}}, "nor camera, odometry, virtual"),
        ({"predator_0": {"address": "tcp://robot"}}, "the port must be a whole number"),
        ({"predator_0": {"address": "my robot"}}, "HOST or HOST:PORT"),
        ({"predator_0": {"driver": DRIVER}}, "either an address"),
        ({"predator_0": {"driver": DRIVER, "address": ""}}, "cannot be emulated"),
        ({"prey": {"pose": "virtual"}}, "either an address"),
        ({"robots": {"tb-3": {"kind": "elisa3", "address": 1, "pose": "/c"}}}, "'tb-3' cannot name a robot"),
    ],
)
def test_a_mistake_is_named(tmp_path, changes, message):
    with pytest.raises(UserError, match=message):
        load_fleet(save_fleet(changed(**changes), tmp_path))


def test_robots_that_are_too_wide_for_their_task_are_refused(tmp_path):
    with pytest.raises(UserError, match=r"as near as tag needs; arena.size must be at least 1.11"):
        deploy(Match(), save_fleet(changed(arena={"size": 1.0}), tmp_path))


def test_a_games_name_keeps_its_place_and_the_labs_names_fill_the_rest():
    kinds = {"prey": "epuck", "zed": "elisa3", "ada": "burger"}
    match = on_hardware(Match(), Fleet({name: Member(kind, "virtual") for name, kind in kinds.items()}, Arena(4)))
    game = match.load().game
    assert (game.team, game.opponent) == (["zed", "ada"], "prey") and match.radii[0] < match.radii[2] < match.radii[1]
    assert match.load().fingerprint == Match().load().fingerprint


def test_a_crowd_needs_room_to_park(tmp_path):
    crowd = {f"predator_{n}": {"kind": "elisa3", "address": n, "pose": f"/lab/r{n}"} for n in range(2, 16)}
    with pytest.raises(UserError, match="no room for 17 robots"):
        load_fleet(save_fleet(changed(robots=crowd, arena={"size": 1.11}), tmp_path))


def test_a_file_from_windows_in_other_spellings_is_the_same_fleet(tmp_path):
    text = locate("emulated").read_text().replace(" 0.1 ", " 1e-1 ").replace("prey:", "Prey:").replace("up: z", "UP: Z")
    (tmp_path / "f.yaml").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert load_fleet(tmp_path / "f.yaml") == load_fleet("emulated")


def test_a_rehearsal_never_uses_the_robots_addresses(tmp_path):
    fleet = changed(predator_0={"address": "robot.invalid:1001"})
    rehearsal = {process.name: process.parameters for process in deploy(Match(), save_fleet(fleet, tmp_path))}
    address = {"host": "127.0.0.1", "port": fleet["emulator"] + 1}
    assert rehearsal["predator_0_bridge"] == address | {"fleet": rehearsal["adapter"]["fleet"]}
    assert rehearsal["elisa3_bridge"]["emulator"] == fleet["emulator"]
    assert load_fleet(save_fleet(fleet, tmp_path)).source("predator_0") == "emulated/lab/a"
    real = load_fleet(save_fleet(fleet | {"emulator": None}, tmp_path))
    assert (real.link("predator_0"), real.source("predator_0")) == (("robot.invalid", 1001), "/lab/a")


def test_speed_starts_low_and_never_passes_the_slowest_motor(tmp_path):
    fleet = changed(arena={"size": 2})
    fast = on_hardware(Match(), load_fleet(save_fleet(fleet, tmp_path)))
    del fleet["speed"]
    slow = on_hardware(Match(), load_fleet(save_fleet(fleet, tmp_path)))
    assert 0.546 / slow.stretch == pytest.approx(0.1)
    assert 0.546 / fast.stretch == pytest.approx(0.02 * 6.28, rel=0.05)
    assert (slow.clock, slow.autostart, slow.fence) == (True, False, 1.1)


@pytest.mark.parametrize(
    ("only", "names"),
    [
        ("predator_0", "predator_0 adapter predator_0_bridge"),
        ("supervisor", "supervisor homing"),
        ("[Prey, predator_1]", "predator_1 prey adapter elisa3_bridge"),
    ],
)
def test_a_machine_starts_only_its_part(tmp_path, only, names):
    processes = deploy(Match(), save_fleet(changed(emulator=None), tmp_path), only)
    assert [process.name for process in processes] == names.split()


def test_an_unknown_part_or_a_model_for_another_team_is_refused(tmp_path):
    with pytest.raises(UserError, match="did you mean 'predator_1'"):
        deploy(Match(), "emulated", "predator1")
    with pytest.raises(UserError, match=r"plays with 4 robots, but the fleet has 3: .* fit a team of 3"):
        deploy(Match(small_model(tmp_path / "m.npz", predators=3)), "emulated")
