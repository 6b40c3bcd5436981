"""Weights that are changed, saved or trained after wrapping."""

import copy
import io
import pickle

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

import dovetail


def assign_data(layer, new):
    layer.weight.data = new.clone()


def add_to_data(layer, new):
    layer.weight.data += new


def assign_parameter(layer, new):
    layer.weight = nn.Parameter(new.clone())


def write_row(layer, new):
    layer.weight[3] = new[0]


CHANGES = {
    "in place": lambda layer, new: layer.weight.mul_(0.5),
    "copy": lambda layer, new: layer.weight.data.copy_(new),
    "out": lambda layer, new: torch.add(new, new, out=layer.weight.data),
    "foreach": lambda layer, new: torch._foreach_add_([layer.weight], [new]),
    "through state_dict": lambda layer, new: layer.state_dict()["weight"].copy_(new),
    "load_state_dict": lambda layer, new: layer.load_state_dict({"weight": new.cpu()}),
    "no longer shrinks": lambda layer, new: layer.weight.copy_(new * 2.0 ** -(new.view(torch.int16) % 60)),
    "parametrization": lambda layer, new: nn.utils.parametrize.register_parametrization(layer, "weight", nn.ReLU()),
    "set_": lambda layer, new: layer.weight.set_(new.clone()),
    "row": write_row,
    "data": assign_data,
    "data +=": add_to_data,
    "parameter": assign_parameter,
}


class Adapted(nn.Module):
    def __init__(self, base):
        super().__init__()
        self.base = base.requires_grad_(False)
        self.down, self.up = (nn.Parameter(torch.randn(shape).bfloat16() / 10) for shape in [(WIDTH, 2), (2, WIDTH)])

    def forward(self, x):
        return self.base(x) + x @ self.down @ self.up


def settled(device, part=0.5):
    model, x = layers(), batch(device)
    twin, plan = offload_beside_twin(model, device, part, machine=SLOW_LINK)
    assert_same_passes(model, twin, x)
    assert plan.packed
    return model, twin, plan, x


def assert_same_state(state, expected):
    assert state.keys() == expected.keys()
    assert all(torch.equal(state[name].cpu(), expected[name].cpu()) for name in state)


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_a_changed_weight_is_used_from_the_next_call_and_given_back(device, change):
    model, twin, plan, x = settled(device)
    before = twin(x)
    with torch.no_grad():
        for at in (0, 5, 11):
            new = torch.randn(WIDTH, WIDTH).to(device, torch.bfloat16) / 20
            change(model[at], new)
            change(twin[at], new)
    assert not torch.equal(twin(x), before)
    assert_same_passes(model, twin, x)
    plan.remove()
    assert_same_state(model.state_dict(), twin.state_dict())


def test_data_that_is_swapped_out_and_in_again_keeps_its_values(device):
    model, twin, plan, x = settled(device)
    held, kept = plan.host_bytes, model[2].weight.data
    model[2].weight.data = torch.zeros(WIDTH, WIDTH, dtype=torch.bfloat16, device=device)
    assert not model(x).any()
    model[2].weight.data = kept
    assert_same_passes(model, twin, x)
    assert plan.host_bytes == held


def test_another_dtype_is_streamed_too(device):
    model, twin, plan, x = settled(device)
    held = plan.host_bytes
    assert_same_passes(model.to(device).float(), twin.float(), x.float())
    assert plan.host_bytes == 2 * held


def test_a_plain_tensor_cannot_take_a_streamed_ones_data_silently(device):
    model, *_ = settled(device)
    plain = torch.zeros(WIDTH, WIDTH, dtype=torch.bfloat16, device=device)
    with pytest.raises(RuntimeError, match="dovetail streams"):
        plain.data = model[0].weight.data
        plain.sum()


def test_the_state_is_saved_copied_and_pickled_as_plain_tensors(device, tmp_path):
    safetensors = pytest.importorskip("safetensors.torch")
    model, twin, _, x = settled(device)
    expected, file = twin.state_dict(), io.BytesIO()
    torch.save(model.state_dict(), file)
    assert_same_state(torch.load(io.BytesIO(file.getvalue()), weights_only=True), expected)
    assert_same_state(copy.deepcopy(model.state_dict()), expected)
    for clone in (copy.deepcopy(model), pickle.loads(pickle.dumps(model))):
        assert_same_passes(clone.to(device), twin, x, passes=1)
        clone[0].weight.data.zero_()
        assert not clone(x).any()
    safetensors.save_file(model.state_dict(), tmp_path / "model.safetensors")
    assert_same_state(safetensors.load_file(tmp_path / "model.safetensors"), expected)
    assert model[0].weight.tolist() == twin[0].weight.tolist()
    assert_same_passes(model, twin, x)


def test_removing_gives_the_same_parameters_back_as_plain_ones(device):
    model = layers()
    before, values = list(model.parameters()), copy.deepcopy(model.state_dict())
    twin, plan = offload_beside_twin(model, device, machine=SLOW_LINK)
    assert_same_passes(model, twin, batch(device))
    state = model.state_dict()
    plan.remove()
    plan.remove()
    for now, then in zip(model.parameters(), before, strict=True):
        assert now is then and type(now) is nn.Parameter and now.requires_grad and now.device.type == "cpu"
    assert not model._forward_pre_hooks and not model._forward_hooks and "forward" not in vars(model[0])
    assert_same_state(model.state_dict(), values)
    assert_same_state(state, values)
    with pytest.raises(dovetail.InputError, match="removed"):
        plan.predict("1GiB")
    offload_beside_twin(model, device)
    assert_same_passes(model, twin, batch(device))


@pytest.mark.parametrize("use", [torch.sum, copy.deepcopy, lambda tensor: tensor.data_ptr()])
def test_data_that_was_swapped_out_ends_with_its_plan(use):
    model, _, plan, _ = settled("cpu")
    old = model[0].weight.data
    model[0].weight.data = old.clone()
    plan.remove()
    with pytest.raises(dovetail.InputError, match="no longer in the model"):
        use(old)


def test_parameters_that_an_old_graph_holds_are_replaced_with_a_warning():
    model, x = layers(), batch("cpu")
    expected = model(x)
    with pytest.warns(UserWarning, match="optimizer"):
        dovetail.torch.offload(model, "200KiB", device="cpu")
    assert_same_bits(model(x), expected)


def train_alike(model, twin, device, steps, **options):
    optimizers = [
        torch.optim.AdamW([p for p in one.parameters() if p.requires_grad], **options) for one in (model, twin)
    ]
    for _ in range(steps):
        x, losses = batch(device), []
        for one, optimizer in zip((model, twin), optimizers, strict=True):
            optimizer.zero_grad()
            losses.append(one(x).square().sum())
            losses[-1].backward()
            optimizer.step()
        assert_same_bits(*losses)
    assert_same_state(model.state_dict(), twin.state_dict())


@pytest.mark.parametrize("machine", [None, SLOW_LINK], ids=["plain", "packed"])
def test_a_lora_trains_over_streamed_weights_with_its_backward_pass_planned(device, machine):
    model = nn.Sequential(*map(Adapted, layers()))
    twin, plan = offload_beside_twin(model, device, machine=machine)
    train_alike(model, twin, device, SETTLED, foreach=False)
    assert unplanned_uses(plan) == 0
    assert "5.base.weight (2)" in plan._ask(lambda native: native.report()).json()


@pytest.mark.parametrize("options", [{"foreach": False}, {"foreach": True}, {"fused": True}], ids=str)
def test_streamed_weights_can_be_trained_themselves(device, options):
    model = layers()
    twin, _ = offload_beside_twin(model, device, machine=SLOW_LINK)
    train_alike(model, twin, device, 3, **options)


def test_a_change_between_forward_and_backward_is_caught_as_for_a_plain_weight(device):
    model, _, _, x = settled(device)
    loss = model(x).sum()
    with torch.no_grad():
        model[3].weight.add_(1)
    with pytest.raises(RuntimeError, match="inplace operation"):
        loss.backward()
