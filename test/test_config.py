import pytest

from edi_marl_ros import UserError
from edi_marl_ros.learn.recipe_file import load_recipe

CLEAN = "updates: 2000\ngame:\n  environment: particle\noptimiser:\n  learning_rate: 0.001\n  tau: 1.0\n"


def recipe(tmp_path, text, encoding="utf-8"):
    (path := tmp_path / "my recipé.yaml").write_bytes(text.encode(encoding))
    return load_recipe(path)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8-sig"),
        (CLEAN, "utf-16"),
        (CLEAN.replace("\n", "\r\n"), "utf-8"),
        (CLEAN.replace("\n", "  \n\n"), "utf-8"),
        (CLEAN.replace("0.001", "1e-3").replace("1.0", "1").replace("2000", "2e3"), "utf-8"),
        (CLEAN.replace("2000", "2_000").replace("particle", "'particle' # A"), "utf-8"),
        (CLEAN.upper(), "utf-8"),
        ("---\n" + CLEAN + "flaws:\n", "utf-8"),
        (CLEAN.replace("game:\n  ", "game."), "utf-8"),
    ],
)
def test_files_as_people_save_them_mean_the_same(tmp_path, text, encoding):
    clean = recipe(tmp_path, CLEAN)
    assert (clean.updates, clean.game.environment, clean.optimiser.learning_rate) == (2000, "particle", 0.001)
    assert recipe(tmp_path, text, encoding) == clean


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("update: 5", "did you mean 'updates'"),
        ("game: {predator: 3}", "did you mean 'game.predators'"),
        ("updates: 5\nUpdates: 6", "line 2 repeats"),
        ("game: {steps: 5}\ngame.steps: 6", "game.steps is given twice"),
        ("updates: 1.5", "updates must be a whole number"),
        ("optimiser: {tau: '0,5'}", "optimiser.tau must be a number"),
        ("optimiser: {tau: nan}", "optimiser.tau must be a number"),
        ("game: {predators: 257}", "from 2 to 256"),
        ("game: {predators: 3, robots: 4}", "game.robots is given twice"),
        ("game: {task: tga}", "did you mean 'tag'"),
        ("game: {environment: partical}", "did you mean 'particle'"),
        ("game: {reward: miror}", "did you mean 'mirror'"),
        ("networks: {layout: [position, pray]}", "did you mean 'prey'"),
        ("optimiser: {worlds: 60000}", "at most"),
        ("optimiser: {batch: 16384}\nnetworks: {critic: [2048, 2048, 2048]}", "batch may be at most"),
        ("optimiser: {batch: 16384, round_updates: 4096}\nlrrl: {kernel: uniform}", "round_updates may be at most"),
        ("trigger: {widths: [1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1]}", "hidden layers"),
        ("game: {steps: 1}", "at least 2"),
        ("# nothing", "no settings"),
        ("game: 3", "game must hold"),
        ("game:\n\tsteps: 3", "not valid YAML"),
        ("base: my recipé.yaml", "its own base"),
        (
            "a: &a [1,1,1,1]\n"
            + "".join(f"{'a' * n}a: &{'a' * n}a [{f'*{chr(97) * n},' * 9}]\n" for n in range(1, 12)),
            "aliases",
        ),
        ("#" * 300_000, "at most"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_named(tmp_path, text, cause):
    with pytest.raises(UserError, match=cause) as error:
        recipe(tmp_path, text)
    assert "my recipé.yaml" in str(error.value)
