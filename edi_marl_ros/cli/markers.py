"""`edi-marl markers`."""

from argparse import ArgumentParser, Namespace

from edi_marl_ros import files
from edi_marl_ros.cli import options
from edi_marl_ros.hardware.setup.fleet import load_fleet


def configure(parser: ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("fleet", metavar="FLEET", help="a fleet file with a camera, or a shipped name such as webcam")
    parser.add_argument("--out", type=options.path, required=True, metavar="FILE.pdf")


def run(arguments: Namespace) -> None:
    """Write the pages."""
    from edi_marl_ros.camera.pictures.sheets import write_sheets
    from edi_marl_ros.camera.vision.layout import Layout

    files.check_suffix("--out", arguments.out, ".pdf")
    layout = Layout.of(load_fleet(arguments.fleet))
    files.reserve_file(arguments.out)
    print(f"{arguments.out}: {write_sheets(layout, arguments.out)} pages; print them at 100%, not to fit the page")
