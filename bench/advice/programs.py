"""Five PyTorch programs with a common fault each, and the same after the cures that a proposal names."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor, nn

Program = Callable[[], object]
Cures = frozenset[str]
"""The kinds of a proposal's edits."""

LAYERS = 6


@dataclass(frozen=True)
class Sizes:
    jobs: int
    rows: int
    width: int
    narrow_layers: int
    narrow_width: int

    @classmethod
    def drawn(cls, seed: int) -> "Sizes":
        draw = random.Random(seed).randrange
        return cls(draw(8, 25), draw(2048, 6145, 256), draw(2048, 5121, 256), draw(150, 451), draw(256, 1025, 128))


def require(cures: Cures, *possible: str) -> None:
    """A cure that is quietly left out would pass for a wrong promise, or hide one."""
    if impossible := cures - set(possible):
        raise ValueError(f"this program cannot take {', '.join(sorted(impossible))}")


def streams_for(cures: Cures) -> list[torch.cuda.Stream]:
    """For uploads, kernels and downloads."""
    streams = [torch.cuda.Stream() for _ in range(3)]  # type: ignore[no-untyped-call]
    return streams if "overlap" in cures else streams[:1] * 3


def as_graph(program: Program, *streams: torch.cuda.Stream) -> Program:
    """`streams` are those that the program uses besides the current one."""
    program()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for stream in set(streams):
            stream.wait_stream(torch.cuda.current_stream())
        program()
        for stream in set(streams):
            torch.cuda.current_stream().wait_stream(stream)

    def replay() -> Program:
        graph.replay()
        return program  # which keeps the graph's tensors alive

    return replay


def jobs(sizes: Sizes, cures: Cures) -> Program:
    """Each uploads a matrix, multiplies it three times, and downloads the result."""
    require(cures, "pin", "overlap", "drop-sync", "graph")
    inputs = [torch.randn(sizes.rows, sizes.width, device="cuda").bfloat16().cpu() for _ in range(sizes.jobs)]
    outputs = [torch.zeros_like(tensor) for tensor in inputs]
    if "pin" in cures:
        inputs, outputs = [tensor.pin_memory() for tensor in inputs], [tensor.pin_memory() for tensor in outputs]
    weight = (torch.randn(sizes.width, sizes.width, device="cuda") / sizes.width**0.5).bfloat16()
    values, results = ([torch.empty_like(tensor, device="cuda") for tensor in inputs] for _ in range(2))
    up, kernels, down = streams_for(cures)

    def job(at: int) -> None:
        value, result = values[at], results[at]
        with torch.cuda.stream(up):
            value.copy_(inputs[at], non_blocking=True)
        if kernels != up:
            kernels.wait_stream(up)
        with torch.cuda.stream(kernels):
            torch.mm(value, weight, out=result)
            torch.mm(result, weight, out=value)
            torch.mm(value, weight, out=result)
        if down != kernels:
            down.wait_stream(kernels)
        with torch.cuda.stream(down):
            outputs[at].copy_(result, non_blocking=True)

    def all_jobs() -> None:
        for at in range(sizes.jobs):
            job(at)

    def launched(program: Program) -> Program:
        return as_graph(program, up, kernels, down) if "graph" in cures else program

    if "drop-sync" in cures:
        return launched(all_jobs)
    each = [launched(partial(job, at)) for at in range(sizes.jobs)]

    def run() -> None:
        for one in each:
            one()
            torch.cuda.synchronize()

    return run


def small_kernels(sizes: Sizes, cures: Cures) -> Program:
    """A narrow network, whose kernels are shorter than their launches."""
    require(cures, "graph")
    blocks = (
        nn.Sequential(nn.Linear(sizes.narrow_width, sizes.narrow_width), nn.LayerNorm(sizes.narrow_width), nn.GELU())
        for _ in range(sizes.narrow_layers)
    )
    model, value = (
        nn.Sequential(*blocks).to("cuda", torch.bfloat16),
        torch.randn(256, sizes.narrow_width, device="cuda").bfloat16(),
    )
    return as_graph(lambda: model(value)) if "graph" in cures else lambda: model(value)


def offloading(sizes: Sizes, cures: Cures) -> Program:
    """Uncured, the layers are under diffusers' group offloading without a stream."""
    require(cures, "pin", "overlap", "drop-sync", "graph", "drop-download", "keep-resident")
    with torch.device("cuda"):
        blocks = [
            nn.Sequential(
                nn.Linear(sizes.width, 5 * sizes.width, False),
                nn.GELU(),
                nn.Linear(5 * sizes.width, sizes.width, False),
            )
            for _ in range(LAYERS)
        ]
    model, value = Layers(blocks).bfloat16(), torch.randn(2048, sizes.width, device="cuda").bfloat16()
    if "keep-resident" in cures:
        return as_graph(lambda: model(value)) if "graph" in cures else lambda: model(value)
    model.cpu()
    if not cures:
        from diffusers.hooks.group_offloading import apply_group_offloading

        apply_group_offloading(model, torch.device("cuda"), offload_type="block_level", num_blocks_per_group=1)
        return lambda: model(value)
    return offloaded_by_hand(model, value, cures)


class Layers(nn.Module):
    def __init__(self, blocks: list[nn.Sequential]) -> None:
        super().__init__()
        self.blocks = nn.ModuleList(blocks)

    def forward(self, value: Tensor) -> Tensor:
        for block in self.blocks:
            value = block(value)
        return value


def offloaded_by_hand(model: Layers, value: Tensor, cures: Cures) -> Program:
    on_host = {weight: weight.data.pin_memory() if "pin" in cures else weight.data for weight in model.parameters()}
    model.cuda()
    up, kernels, down = streams_for(cures)

    def copy(target: Tensor, source: Tensor, stream: torch.cuda.Stream) -> None:
        with torch.cuda.stream(stream):
            target.copy_(source, non_blocking=True)
        if "drop-sync" not in cures:
            torch.cuda.synchronize()

    def run() -> None:
        result = value
        for block in model.blocks:
            for weight in block.parameters():
                copy(weight.data, on_host[weight], up)
            if kernels != up:
                kernels.wait_stream(up)
            with torch.cuda.stream(kernels):
                result = block(result)
            if "drop-download" in cures:
                continue
            if down != kernels:
                down.wait_stream(kernels)
            for weight in block.parameters():
                copy(on_host[weight], weight.data, down)

    return as_graph(run, up, kernels, down) if "graph" in cures else run


PROGRAMS: dict[str, Callable[[Sizes, Cures], Program]] = {
    "pageable": lambda sizes, cures: jobs(sizes, cures | {"drop-sync"}),
    "one-stream": lambda sizes, cures: jobs(sizes, cures | {"pin", "drop-sync"}),
    "needless-syncs": lambda sizes, cures: jobs(sizes, cures | {"pin", "overlap"}),
    "launch-bound": small_kernels,
    "offloading": offloading,
}
