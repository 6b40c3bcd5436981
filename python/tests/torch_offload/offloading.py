"""Models for the tests, and the comparison with a twin that is whole."""

import copy
import itertools

import torch
from torch import nn

import dovetail

WIDTH = 128
LAYER_BYTES = 2 * WIDTH * WIDTH
SETTLED = 12
"""Passes after which a plan has been made, timed and made again."""
SLOW_LINK = {"base": "h100", "uploads": {"bandwidth": "0.001GB/s"}}
"""Packing pays there, however slow the tests' kernels are."""


def layers(count=12, dtype=torch.bfloat16):
    return nn.Sequential(*(nn.Linear(WIDTH, WIDTH, bias=False) for _ in range(count))).to(dtype)


def batch(device, rows=4, dtype=torch.bfloat16):
    return torch.randn(rows, WIDTH).to(device, dtype)


def size_of(model):
    return sum(tensor.nbytes for tensor in itertools.chain(model.parameters(), model.buffers()))


def offload_beside_twin(model, device, part=0.5, **options):
    twin = copy.deepcopy(model).to(device)
    return twin, dovetail.torch.offload(model, int(part * size_of(model)), device=device, **options)


def assert_same_bits(one, other):
    assert type(one) is type(other) and one.dtype == other.dtype and one.isfinite().all()
    assert torch.equal(one, other)


def assert_same_passes(model, twin, *inputs, passes=SETTLED):
    with torch.no_grad():
        expected = twin(*inputs)
        for _ in range(passes):
            assert_same_bits(model(*inputs), expected)


def unplanned_uses(plan):
    return plan._status().unplanned_uses
