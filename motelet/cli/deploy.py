"""`motelet deploy`."""

from dataclasses import asdict
from typing import Annotated

import typer

from motelet.cli.arguments import AsJson, ModelPath
from motelet.cli.output import print_json, progress, say, shown


def deploy(
    model_path: ModelPath,
    port: Annotated[str, typer.Option(help="The board's serial port, such as /dev/ttyACM0 or COM3.")],
    name: Annotated[str, typer.Option(help="The model becomes NAME.msgpack on the board.")] = "model",
    source: Annotated[bool, typer.Option("--source", help="Copy the runtime as .py files, not as .mpy.")] = False,
    as_json: AsJson = False,
) -> None:
    """Copy a model and its runtime to a MicroPython board, and test and time them there."""
    from motelet.extras import require

    require("board", "motelet deploy")
    from motelet.boards import deployment
    from trainer.model import IntegerModel

    model = IntegerModel.open(model_path)
    try:
        with progress() as step:
            done = deployment.deploy(model, port, name, source, step)
    except KeyboardInterrupt:
        say("Interrupted. Whatever model the board had still works, unless the new one has already taken its place.")
        raise
    if as_json:
        print_json({"self_test": "passed"} | asdict(done))
    else:
        runtime = "source" if done.runtime == "source" else f".mpy for {done.runtime}"
        print(f"Deployed {done.file} and edge_runtime/ ({runtime}) to {shown(done.board)}.")
        print("  self-test  passed")
        print(f"  decision   {done.milliseconds:,.2f} ms, in {'viper' if done.viper else 'bytecode'}")
        print(f"  free heap  {done.free_heap:,} bytes, with the model loaded")
    if model.spec.rate_hz and done.milliseconds > (hop := 1000 * model.fields["hop"] / model.spec.rate_hz):
        say(f"A window comes every {hop:,.0f} ms, so this board will fall behind. Train a smaller model, or use C.")
