"""Models of the true shapes with random weights, their inputs, and quick copies of them on the host."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

import torch
from torch import Tensor, nn
from transformers import LlamaConfig, LlamaForCausalLM
from transformers.models.llama.modeling_llama import LlamaRotaryEmbedding

Inputs = dict[str, Any]
Weights = dict[str, Tensor]

TINY_SHRINKS_TOKENS_BY = 64


def llama(tiny: bool) -> nn.Module:
    """Llama 2 7B, whose shapes are the configuration's defaults."""
    small: dict[str, Any] = {"hidden_size": 128, "intermediate_size": 344, "num_attention_heads": 4, "vocab_size": 1000}
    config = LlamaConfig(max_position_embeddings=8192, **(small if tiny else {}))
    with torch.device("meta"):
        model: Any = LlamaForCausalLM(config)  # type: ignore[no-untyped-call]
    model.to(torch.bfloat16)
    model.model.rotary_emb = LlamaRotaryEmbedding(config)  # its buffers are computed, not loaded
    return cast(nn.Module, model)


def llama_inputs(model: Any, tokens: int) -> Inputs:
    return {"input_ids": torch.randint(model.config.vocab_size, (1, tokens)), "use_cache": False}


def flux(tiny: bool) -> nn.Module:
    """FLUX.1 dev's transformer, whose shapes are the class's defaults."""
    import diffusers

    small = {"num_attention_heads": 1, "num_layers": 6, "num_single_layers": 12, "joint_attention_dim": 64}
    with torch.device("meta"):
        model: Any = diffusers.FluxTransformer2DModel(guidance_embeds=True, **(small if tiny else {}))  # type: ignore[no-untyped-call]
    return nn.Module.to(cast(nn.Module, model), torch.bfloat16)  # its own `to` warns of a change of type


def flux_inputs(model: Any, tokens: int) -> Inputs:
    """One step for a square image. At 1024 x 1024 that is 4,096 tokens, beside 512 of text."""
    side, text_tokens = torch.arange(round(tokens**0.5)), tokens // 8
    inputs = {
        "hidden_states": torch.randn(1, tokens, model.config.in_channels),
        "encoder_hidden_states": torch.randn(1, text_tokens, model.config.joint_attention_dim),
        "pooled_projections": torch.randn(1, model.config.pooled_projection_dim),
        "timestep": torch.tensor([0.5]),
        "guidance": torch.tensor([3.5]),
        "img_ids": torch.cartesian_prod(side[:1], side, side),
        "txt_ids": torch.zeros(text_tokens, 3),
    }
    return {name: tensor.to(torch.bfloat16) for name, tensor in inputs.items()}


def gaussian(shape: torch.Size, device: torch.device) -> Tensor:
    """These compress as trained weights do."""
    return torch.empty(shape, dtype=torch.bfloat16, device=device).normal_(std=0.02)


def incompressible(shape: torch.Size, device: torch.device) -> Tensor:
    """Every normal number below 1/16 is as likely as any other. Larger ones would overflow the activations."""
    smallest, a_sixteenth = 0x0080, 0x3D80
    sizes = torch.randint(smallest, a_sixteenth, shape, dtype=torch.int16, device=device).view(torch.bfloat16)
    return torch.where(torch.randint(2, shape, dtype=torch.bool, device=device), sizes, -sizes)


@dataclass(frozen=True)
class Recipe:
    skeleton: Callable[[bool], nn.Module]
    inputs: Callable[[Any, int], Inputs]
    weights: Callable[[torch.Size, torch.device], Tensor]


LLAMA = Recipe(llama, llama_inputs, gaussian)
INCOMPRESSIBLE_LLAMA = Recipe(llama, llama_inputs, incompressible)
FLUX = Recipe(flux, flux_inputs, gaussian)


def bytes_of(module: nn.Module) -> int:
    return sum(weight.nbytes for weight in module.parameters())


def layers_of(model: nn.Module) -> dict[str, nn.Module]:
    """The repeated blocks, in the order in which they run."""
    return {name: part for name, part in model.named_modules() if type(part).__name__.endswith(("Layer", "Block"))}


class Master:
    """Draws the weights once, on the device. Every contender's model is made from them."""

    def __init__(self, recipe: Recipe, device: torch.device, seed: int, tiny: bool) -> None:
        self.recipe, self.device, self._seed, self._tiny = recipe, device, seed, tiny
        self.skeleton = recipe.skeleton(tiny).eval().requires_grad_(False)
        self.bytes = bytes_of(self.skeleton)
        torch.manual_seed(seed)
        self._weights = {name: recipe.weights(meta.shape, device) for name, meta in self.skeleton.named_parameters()}
        for name, weight in self._weights.items():
            if weight.dim() == 1 and name.endswith("weight"):
                weight.add_(1)  # a norm's scale

    def inputs(self, tokens: int) -> Inputs:
        torch.manual_seed(self._seed)
        tokens = max(1, tokens // TINY_SHRINKS_TOKENS_BY) if self._tiny else tokens
        inputs = self.recipe.inputs(self.skeleton, tokens)
        return {name: value.to(self.device) if isinstance(value, Tensor) else value for name, value in inputs.items()}

    def on_device(self) -> nn.Module:
        return self._model_with(self._weights).to(self.device)

    def pageable(self) -> nn.Module:
        """A model as its user has it after loading, with weights of its own."""
        # Zeroing faults the pages in on all cores, which the copy would do on one.
        return self._model_with(
            {name: torch.zeros_like(weight, device="cpu").copy_(weight) for name, weight in self._weights.items()}
        )

    def pinned(self) -> nn.Module:
        """All such models share their weights. A rival that finds them pinned skips the seconds that pinning takes."""
        return self._model_with(self._pinned_weights)

    @cached_property
    def _pinned_weights(self) -> Weights:
        return {
            name: torch.empty(weight.shape, dtype=weight.dtype, pin_memory=weight.is_cuda).copy_(weight)
            for name, weight in self._weights.items()
        }

    def _model_with(self, weights: Weights) -> nn.Module:
        model = copy.deepcopy(self.skeleton)
        model.load_state_dict(weights, assign=True)
        return model
