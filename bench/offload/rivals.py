"""Sets each rival up on a model on the CPU, with `memory` bytes of the device for its weights.

A rival moves whole layers or modules, so its share is rounded up. Each imports its own package, which may be missing.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

import torch
from models import bytes_of, layers_of
from torch import Tensor, nn


@dataclass(frozen=True)
class Offloaded:
    forward: Callable[..., Any]
    close: Callable[[], object] = lambda: None


Wrap = Callable[[nn.Module, int, torch.device], Offloaded]


def linears_of(model: nn.Module) -> dict[str, nn.Module]:
    return {
        f"{layer_name}.{name}": part
        for layer_name, layer in layers_of(model).items()
        for name, part in layer.named_modules()
        if isinstance(part, nn.Linear)
    }


def largest(parts: dict[str, nn.Module]) -> int:
    return max(map(bytes_of, parts.values()))


def evenly_spaced(model: nn.Module, parts: dict[str, nn.Module], resident_bytes: int) -> dict[str, nn.Module]:
    """The parts to stream, so that at least `resident_bytes` of the model stay."""
    share = (bytes_of(model) - resident_bytes) / sum(map(bytes_of, parts.values()))
    streamed, owed = {}, 0.0
    for name, part in parts.items():
        owed += share * bytes_of(part)
        if owed >= bytes_of(part):
            streamed[name] = part
            owed -= bytes_of(part)
    return streamed


def upload_all_but(model: nn.Module, streamed: Iterable[nn.Module], device: torch.device) -> None:
    left = {id(weight) for part in streamed for weight in part.parameters()}
    for tensor in chain(model.parameters(), model.buffers()):
        if id(tensor) not in left:
            tensor.data = tensor.data.to(device)


def offload_groups(module: nn.Module, device: torch.device, level: str, record_stream: bool) -> None:
    from diffusers.hooks.group_offloading import apply_group_offloading

    has_streams = device.type == "cuda"
    apply_group_offloading(
        module,
        onload_device=device,
        offload_type=f"{level}_level",
        num_blocks_per_group=1 if level == "block" else None,
        use_stream=has_streams,
        record_stream=has_streams and record_stream,
    )


def diffusers_as_documented(model: nn.Module, memory: int, device: torch.device, *, record_stream: bool) -> Offloaded:
    offload_groups(model, device, "leaf", record_stream)
    return Offloaded(model)


class SomeLayers(nn.Module):
    """Runs the whole model but owns only some of its layers, so that diffusers streams and prefetches just those."""

    def __init__(self, model: nn.Module, layers: Iterable[nn.Module]) -> None:
        super().__init__()
        self.layers = nn.ModuleList(layers)
        self.other_child = nn.Identity()  # without one, diffusers does not prefetch blocks
        self._call_model = model.__call__

    def forward(self, **inputs: Any) -> Any:
        return self._call_model(**inputs)


def diffusers_tuned(
    model: nn.Module, memory: int, device: torch.device, *, level: str, record_stream: bool
) -> Offloaded:
    in_flight = 2 * largest(layers_of(model)) if level == "block" else largest(linears_of(model))
    streamed = evenly_spaced(model, layers_of(model), memory - in_flight).values()
    upload_all_but(model, streamed, device)
    some_layers = SomeLayers(model, streamed)
    offload_groups(some_layers, device, level, record_stream)
    return Offloaded(some_layers)


def accelerate_dispatch(model: nn.Module, memory: int, device: torch.device) -> Offloaded:
    from accelerate import dispatch_model  # type: ignore[import-untyped]

    # infer_auto_device_map would keep room for a whole layer, though only one module is on the device at a time.
    streamed = evenly_spaced(model, layers_of(model), memory - largest(linears_of(model)))

    def places(name: str, module: nn.Module) -> Iterable[tuple[str, str]]:
        if any(layer.startswith(name) and f"{layer}." != name for layer in streamed):
            for child_name, child in module.named_children():
                yield from places(f"{name}{child_name}.", child)
        else:
            yield name[:-1], "cpu" if name[:-1] in streamed else str(device)

    return Offloaded(dispatch_model(model, dict(places("", model))))


def cache_dit_layerwise(model: nn.Module, memory: int, device: torch.device, *, buckets: int) -> Offloaded:
    """It prefetches in the order of definition, in which Llama's norms come late, and each hook visits all its targets.
    So it does best when it is given only the linear modules that it must stream."""
    from cache_dit.offload import layerwise_cpu_offload  # type: ignore[import-untyped]

    linears = linears_of(model)
    prefetched_modules = 4 * buckets
    in_flight = prefetched_modules * sum(map(bytes_of, linears.values())) // len(linears)
    streamed = evenly_spaced(model, linears, memory - in_flight)
    upload_all_but(model, streamed.values(), device)
    handle = layerwise_cpu_offload(
        model,
        module_names=list(streamed),
        onload_device=device,
        async_transfer=device.type == "cuda",
        transfer_buckets=buckets,
        prefetch_limit=True,
    )
    return Offloaded(model, handle.remove)


class LlamaChunk(nn.Module):
    """RamTorch takes a chain of modules that hand tensors on, not a model."""

    def __init__(self, layer: nn.Module) -> None:
        super().__init__()
        self.layer = layer

    def forward(self, hidden: Tensor, cos: Tensor, sin: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        return self.layer(hidden, position_embeddings=(cos, sin)), cos, sin


def ramtorch_llama(model: Any, memory: int, device: torch.device, *, window: int) -> Offloaded:
    from ramtorch import OffloadModel  # type: ignore[import-untyped]

    layers = layers_of(model)
    streamed = evenly_spaced(model, layers, memory - window * largest(layers))
    upload_all_but(model, streamed.values(), device)
    chunks = OffloadModel(
        [LlamaChunk(layer) for layer in layers.values()],
        device=device,
        window=window,
        pin_layers=[at for at, name in enumerate(layers) if name not in streamed],
    )

    def forward(input_ids: Tensor, use_cache: bool) -> tuple[Tensor]:
        hidden = model.model.embed_tokens(input_ids)
        positions = torch.arange(input_ids.shape[1], device=device)[None]
        hidden = chunks((hidden, *model.model.rotary_emb(hidden, positions)))[0]
        return (model.lm_head(model.model.norm(hidden)),)

    return Offloaded(forward, chunks.close)


def mmgp_with_budget(model: nn.Module, memory: int, device: torch.device) -> Offloaded:
    """Version 3.8.2 does not see that it has prefetched a layer, and so uploads each streamed one twice."""
    from mmgp import offload  # type: ignore[import-untyped]

    try:
        manager = offload.all(
            {"model": model},
            pinnedMemory=False,  # the weights come pinned, and it would copy them all
            quantizeTransformer=False,
            budgets={
                "model": (memory + largest(layers_of(model))) / 2**20
            },  # it rounds down, and ignores a bare number
            verboseLevel=0,
        )
    finally:
        torch.set_default_device(None)  # it sets one, which slows every call of torch in the process
    return Offloaded(model, manager.release)


@dataclass(frozen=True)
class Rival:
    name: str
    settings: dict[str, Wrap]
    has_budget: bool = True
    pins: bool = True
    # Not all fit on the device at once, and accelerate and mmgp empty the allocator's cache under the others.
    runs_alone: bool = True


RECORD_STREAM = {"": False, ", record_stream": True}

# mmgp is last, since importing it patches other packages.
RIVALS = {
    "tuned": Rival(
        "diffusers tuned",
        {
            f"by {level}{suffix}": partial(diffusers_tuned, level=level, record_stream=records)
            for level in ("block", "leaf")
            for suffix, records in RECORD_STREAM.items()
        },
        runs_alone=False,
    ),
    "documented": Rival(
        "diffusers as documented",
        {
            f"by leaf{suffix}": partial(diffusers_as_documented, record_stream=records)
            for suffix, records in RECORD_STREAM.items()
        },
        has_budget=False,
        runs_alone=False,
    ),
    "accelerate": Rival("accelerate", {"": accelerate_dispatch}, pins=False),
    "cache-dit": Rival(
        "cache-dit", {f"transfer_buckets={count}": partial(cache_dit_layerwise, buckets=count) for count in (1, 2)}
    ),
    "ramtorch": Rival("RamTorch", {f"window={count}": partial(ramtorch_llama, window=count) for count in (2, 3)}),
    "mmgp": Rival("mmgp", {"": mmgp_with_budget}),
}
