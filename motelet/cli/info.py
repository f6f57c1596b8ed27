"""`motelet info`."""

from collections import Counter

from motelet.cli.arguments import AsJson, ModelPath
from motelet.cli.output import print_json, print_table, shown


def info(model_path: ModelPath, as_json: AsJson = False) -> None:
    """Say what a model expects, what it holds and what it costs."""
    from trainer.cost import CPUS, model_cost
    from trainer.model import IntegerModel

    model = IntegerModel.open(model_path)
    fields, spec = model.fields, model.spec
    steps = [size * scale for size, scale in zip(spec.unit_scales, model.scaling.scales, strict=True)]
    zeros = [size * offset for size, offset in zip(spec.unit_scales, model.scaling.offsets, strict=True)]
    stages = Counter(stage.name for stage in model.stages)
    costs = [model_cost(model, cpu) for cpu in CPUS]
    if as_json:
        stated = {
            key: fields[key] for key in ("method", "id", "labels", "rate_hz", "window", "hop", "channels", "units")
        }
        sizes = {"steps": steps, "zeros": zeros, "used_channels": model.used_channels, "bytes": len(model.data)}
        print_json(stated | sizes | {"stages": stages, "cost": {cost.cpu: cost.summary() for cost in costs}})
        return
    rate = f"at {spec.rate_hz:g} Hz ({model.shape[1] / spec.rate_hz:.3g} s)" if spec.rate_hz else "at an unknown rate"
    print(f"Method  {shown(fields['method'])} (id 0x{fields['id']:08x}, {len(model.data):,} bytes)")
    print(f"Labels  {', '.join(map(shown, fields['labels']))}")
    print(f"Window  {spec.window} samples {rate}; hop {spec.hop}")
    print(f"Stages  {', '.join(f'{count} {name}' for name, count in stages.items())}\n")
    rows = [
        [
            i,
            spec.channels[i],
            spec.units[i],
            f"{steps[i]:.6g}",
            f"{zeros[i]:.6g}",
            "yes" if i in model.used_channels else "no",
        ]
        for i in range(len(steps))
    ]
    print_table(["channel", "name", "unit", "one count", "zero", "used"], rows, text_columns=3)
    for cost in costs:
        print("", *cost.lines(), sep="\n")
