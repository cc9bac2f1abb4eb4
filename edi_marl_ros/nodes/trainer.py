"""The `trainer` node: `edi-marl train`, with its progress on topics."""

from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from edi_marl_ros.errors import UserError
from edi_marl_ros.learn.progress import Progress
from edi_marl_ros.learn.recipe_file import run_recipe
from edi_marl_ros.learn.run import train
from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.node import PlainNode, serve
from edi_marl_ros.play import runs
from edi_marl_ros.settings import Settings


@dataclass(frozen=True)
class Training(Settings):
    """The trainer's parameters, which are the options of `edi-marl train`. `output` is its `--out`."""

    output: str = ""
    config: str = ""
    updates: int | None = None
    seed: int | None = None
    resume: bool = False
    device: str = "cpu"


class TrainerNode(PlainNode):
    """Trains once, then ends."""

    def __init__(self) -> None:
        super().__init__("trainer")
        self.training = self.settings(Training)
        self._announce, self._stage = self.sender(topics.TRAINING_STAGE), ""
        self._figure = cache(partial(self.sender, topics.TRAINING))

    def turn(self, timeout: float = 0.1) -> None:
        """Do the whole training, which an interruption leaves ready to resume."""
        training = self.training
        if training.resume and not training.output:
            raise UserError("resume needs the run's folder as output")
        out, changes = Path(training.output).expanduser(), {"updates": training.updates, "seed": training.seed}
        recipe = run_recipe(out, training.resume, training.config, changes)
        out = out if training.output else runs.reserve("", "train")
        try:
            train(recipe, out, resume=training.resume, device=training.device, report=self._report)
            self.say(f"trained; play it with `ros2 launch edi_marl_ros tag_sim.launch.py model:={out / 'model.npz'}`")
        except KeyboardInterrupt:
            self.say(f"interrupted; continue with output:={out} resume:=true")
        self.done = True

    def _report(self, progress: Progress) -> None:
        if progress.stage != self._stage:
            self._stage = progress.stage
            self._announce(progress.stage)
            self.say(f"training: {progress.stage}")
        for name, value in {"progress": progress.done / progress.total, **progress.scalars}.items():
            self._figure(name)(value)
        super().turn(0)
        if self.ending:
            raise KeyboardInterrupt


if __name__ == "__main__":
    serve(TrainerNode)
