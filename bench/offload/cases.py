"""What is run, against whom, and the targets."""

from dataclasses import dataclass, field

from models import FLUX, INCOMPRESSIBLE_LLAMA, LLAMA, Recipe

GIB = 2**30
LLAMA_BYTES = 13_476_831_232

MOST_PREDICTION_ERROR_PERCENT = 5
MOST_HOST_MEMORY_OVER_MODEL = 1.05


@dataclass(frozen=True)
class Size:
    title: str
    tokens: int
    rivals: tuple[str, ...]
    least_speed_ups: dict[str, float] = field(default_factory=dict)
    most_over_no_limit: float | None = None  # where tuned diffusers has a target too, either will do


@dataclass(frozen=True)
class Case:
    title: str
    recipe: Recipe
    share_of_model: float  # the memory for weights, in a form that suits the tiny models too
    sizes: tuple[Size, ...]
    set_up_rivals: tuple[str, ...] = ()


PREFETCHERS = ("tuned", "cache-dit", "ramtorch", "mmgp")

CASES = {
    "llama": Case(
        "7B Llama in 8 GiB",
        LLAMA,
        8 * GIB / LLAMA_BYTES,
        (
            Size(
                "one token", 1, (*PREFETCHERS, "documented", "accelerate"), {"tuned": 2.5, "mmgp": 4, "accelerate": 15}
            ),
            Size("2,048 tokens", 2048, PREFETCHERS, {"tuned": 1.4}),
            Size("8,192 tokens", 8192, PREFETCHERS, most_over_no_limit=1.03),
        ),
        set_up_rivals=("tuned", "documented"),
    ),
    "llama-3gib": Case(
        "7B Llama in 3 GiB",
        LLAMA,
        3 * GIB / LLAMA_BYTES,
        (Size("one token", 1, ("tuned", "cache-dit", "ramtorch"), {"tuned": 1.35}),),
    ),
    "incompressible": Case(
        "Incompressible Llama in 8 GiB",
        INCOMPRESSIBLE_LLAMA,
        8 * GIB / LLAMA_BYTES,
        (Size("one token", 1, ("tuned",), {"tuned": 1}), Size("2,048 tokens", 2048, ("tuned",), {"tuned": 1})),
    ),
    "flux": Case(
        "FLUX in half its size",
        FLUX,
        0.5,
        (
            Size(
                "1024 x 1024", 4096, ("tuned", "documented", "cache-dit", "mmgp"), {"tuned": 1.3, "documented": 2}, 1.05
            ),
        ),
    ),
}
