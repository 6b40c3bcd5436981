"""Models that break offloaders which go by modules."""

import contextlib
import random

import pytest
import torch
from offloading import (
    SETTLED,
    SLOW_LINK,
    WIDTH,
    assert_same_bits,
    assert_same_passes,
    batch,
    layers,
    offload_beside_twin,
    unplanned_uses,
)
from torch import nn

MODES = [contextlib.nullcontext, torch.no_grad, torch.inference_mode]
MACHINES = pytest.mark.parametrize("machine", [None, SLOW_LINK], ids=["plain", "packed"])


class Chosen(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = layers()

    def forward(self, x, order):
        for at in order:
            x = x + self.layers[at](x)
        return x


class Experts(nn.Module):
    def __init__(self):
        super().__init__()
        self.router, self.experts = nn.Linear(WIDTH, 12).bfloat16(), layers()

    def forward(self, x):
        return sum(self.experts[at](x) for at in self.router(x).sum(0).topk(3).indices.tolist())


class Tied(nn.Module):
    def __init__(self):
        super().__init__()
        self.embedding, self.body, self.head = nn.Embedding(200, WIDTH), layers(), nn.Linear(WIDTH, 200, bias=False)
        self.bfloat16().head.weight = self.embedding.weight

    def forward(self, tokens):
        return self.head(self.body(self.embedding(tokens)))


class Sliced(nn.Module):
    def __init__(self):
        super().__init__()
        self.weights = nn.ParameterList(torch.randn(3, WIDTH, WIDTH) / 10 for _ in range(6))
        self.register_buffer("table", torch.randn(WIDTH, WIDTH))

    def forward(self, x):
        for weight in self.weights:
            first, second, _ = weight.unbind()
            x = x @ first.T + x @ second.contiguous() + torch.einsum("ab,cb->ac", x, weight[2, :, :].to(x.dtype))
            x = (x + weight.reshape(-1)[5 : 5 + WIDTH] + weight.transpose(1, 2).flatten()[:WIDTH]).tanh()
            x = x @ nn.functional.dropout(weight, training=False).type_as(x).unsafe_chunk(3)[1][0]
        return x @ self.table


@MACHINES
def test_tied_weights_stay_tied_and_are_held_once(device, machine):
    model = Tied()
    twin, plan = offload_beside_twin(model, device, machine=machine)
    assert_same_passes(model, twin, torch.arange(9, device=device))
    assert model.head.weight is model.embedding.weight
    assert plan.host_bytes == sum(weight.nbytes for weight in twin.parameters())
    assert unplanned_uses(plan) == 0


def test_parameters_that_share_memory_still_do(device):
    model = layers()
    model[1].weight = nn.Parameter(model[0].weight.data.t())
    offload_beside_twin(model, device)
    with torch.no_grad():
        model[0].weight[3, 5] = 7
    assert model[1].weight[5, 3].item() == 7


@pytest.mark.parametrize("mode", MODES)
def test_views_of_weights_and_a_large_buffer_give_the_same_bits(device, mode):
    model, x = Sliced(), batch(device, dtype=torch.float32)
    twin, _ = offload_beside_twin(model, device)
    with mode():
        for _ in range(4):
            assert_same_bits(model(x), twin(x))


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("batch_first", [False, True])
@pytest.mark.parametrize("count", [1, 4])
def test_attention_and_its_fused_paths_give_the_same_bits(device, mode, batch_first, count):
    layer = nn.TransformerEncoderLayer(WIDTH, 4, 256, batch_first=batch_first)
    model = (layer if count == 1 else nn.TransformerEncoder(layer, count, enable_nested_tensor=False)).eval()
    twin, plan = offload_beside_twin(model, device, 1.1 / count + 0.1)
    x = torch.randn(7, 3, WIDTH, device=device)
    with mode():
        for given in (x, x, x.transpose(0, 1), x):
            assert_same_bits(model(given), twin(given))
    assert plan.predicted_us > 0


def test_batch_norm_keeps_its_statistics_beside_streamed_convolutions(device):
    model = nn.Sequential(*(nn.Sequential(nn.Conv2d(32, 32, 3, padding=1), nn.BatchNorm2d(32)) for _ in range(8)))
    twin, _ = offload_beside_twin(model.to(memory_format=torch.channels_last), device)
    for _ in range(4):
        x = torch.randn(2, 32, 8, 8, device=device)
        assert_same_bits(model(x), twin(x))
    for ours, theirs in zip(model.buffers(), twin.buffers(), strict=True):
        assert_same_bits(ours, theirs)


def test_a_recurrent_layer_stays_on_the_device(device):
    model = nn.Sequential(layers(dtype=torch.float32), nn.LSTM(WIDTH, 16))
    twin, plan = offload_beside_twin(model, device)
    x = batch(device, dtype=torch.float32)
    assert_same_bits(model(x)[0], twin(x)[0])
    assert "1.weight_ih_l0" in plan.resident


@pytest.mark.parametrize("mode", MODES)
def test_autocast_gives_the_same_bits(device, mode):
    model, x = layers(dtype=torch.float32), batch(device, dtype=torch.float32)
    twin, _ = offload_beside_twin(model, device, 0.1)
    with mode(), torch.autocast(device, torch.bfloat16):
        for _ in range(3):
            assert_same_bits(model(x), twin(x))


@pytest.mark.parametrize("mode", MODES)
def test_linear_layers_on_strided_input_give_the_same_bits(device, mode):
    model, x = layers(), torch.randn(5, 3, WIDTH).to(device, torch.bfloat16).transpose(0, 1)
    twin, _ = offload_beside_twin(model, device)
    with mode():
        assert_same_bits(model(x), twin(x))


@MACHINES
def test_the_plan_is_for_the_order_of_the_calls_with_layers_skipped_and_repeated(device, machine):
    model = Chosen()
    twin, plan = offload_beside_twin(model, device, 0.4, machine=machine)
    assert_same_passes(model, twin, batch(device), [9, 3, 3, 11, 0, 7, 9, 1, 2, 5])
    assert unplanned_uses(plan) == 0
    assert plan.resident and "layers.4.weight" not in plan.resident


@MACHINES
@pytest.mark.parametrize("part", [0.09, 0.2, 0.5, 1])
def test_passes_that_leave_the_plan_in_any_way_are_right(device, machine, part):
    model, x, chance = Chosen(), batch(device), random.Random(7)
    twin, _ = offload_beside_twin(model, device, part, machine=machine)
    for _ in range(25):
        order = chance.choice([list(range(12)), chance.choices(range(12), k=chance.randint(1, 20))])
        assert_same_passes(model, twin, x, order, passes=chance.choice([1, 1, 2, 7]))


@MACHINES
def test_experts_that_the_data_chooses_give_the_same_bits(device, machine):
    model = Experts()
    twin, plan = offload_beside_twin(model, device, machine=machine)
    for _ in range(4 * SETTLED):
        assert_same_passes(model, twin, batch(device), passes=1)
    assert plan.measured_us > 0


def test_a_model_that_is_used_through_its_parts_gets_a_plan(device):
    model = Chosen()
    twin, plan = offload_beside_twin(model, device)
    assert_same_passes(model.layers, twin.layers, batch(device))
    assert plan.resident and unplanned_uses(plan) == 0


def test_a_call_that_raises_leaves_the_model_usable(device):
    model, x = Chosen(), batch(device)
    twin, _ = offload_beside_twin(model, device)
    assert_same_passes(model, twin, x, range(12))
    with pytest.raises(IndexError):
        model(x, [0, 1, 99])
    with pytest.raises(RuntimeError, match="shapes"):
        model(x[:, :5], range(12))
    assert_same_passes(model, twin, x, range(12))


@pytest.mark.gpu
def test_calls_on_other_streams_are_ordered():
    model, x = layers(), batch("cuda", 4096)
    twin, _ = offload_beside_twin(model, "cuda", 0.3, machine=SLOW_LINK)
    expected, results = twin(x), []
    torch.cuda.synchronize()
    for stream in [torch.cuda.Stream(), torch.cuda.Stream()] * SETTLED:
        with torch.cuda.stream(stream), torch.no_grad():
            results.append(model(x))
    torch.cuda.synchronize()
    for result in results:
        assert_same_bits(result, expected)
