"""What is planned, when, and what the plan tells."""

import copy

import pytest
import torch
from offloading import (
    LAYER_BYTES,
    SETTLED,
    SLOW_LINK,
    WIDTH,
    assert_same_passes,
    batch,
    layers,
    offload_beside_twin,
    size_of,
    unplanned_uses,
)
from torch import nn

import dovetail


def test_a_plan_tells_its_times_and_what_stays_after_one_call(device, tmp_path):
    model = layers()
    twin, plan = offload_beside_twin(model, device, machine=SLOW_LINK)
    assert plan.predicted_us is None and "no plan" in str(plan)
    with pytest.raises(dovetail.InputError, match="called once"):
        plan.report(tmp_path / "early.html")
    assert_same_passes(model, twin, batch(device), passes=1)
    assert plan.predicted_us > 0 and plan.measured_us is None
    assert_same_passes(model, twin, batch(device))
    assert plan.measured_us > 0
    assert {*plan.resident} < {name for name, _ in model.named_parameters()}
    assert plan.predict(size_of(model)) < plan.predicted_us < plan.predict(size_of(model) // 4)
    assert " in 240 KiB, " in str(plan)


def test_the_page_keeps_a_weights_name_as_text(tmp_path):
    model = nn.Sequential()
    model.add_module("</script><b>x", layers())
    twin, plan = offload_beside_twin(model, "cpu")
    assert_same_passes(model, twin, batch("cpu"))
    plan.report(tmp_path / "plan.html")
    page = (tmp_path / "plan.html").read_text()
    assert "x.0.weight" in page and "</script><b>" not in page


@pytest.mark.parametrize("machine", [None, SLOW_LINK], ids=["plain", "packed"])
def test_the_device_holds_no_more_than_memory_and_the_host_each_weight_once(device, machine):
    model = nn.Sequential(layers(), nn.LayerNorm(WIDTH).bfloat16())
    total = size_of(model)
    twin, plan = offload_beside_twin(model, device, machine=machine)
    assert_same_passes(model, twin, batch(device))
    assert plan.device_bytes <= total // 2
    assert plan.host_bytes == 12 * LAYER_BYTES
    assert "1.weight" in plan.resident


@pytest.mark.gpu
def test_pytorch_sees_no_more_than_memory_allocated():
    model, x = nn.Sequential(*(nn.Linear(2048, 2048) for _ in range(16))), torch.randn(1, 2048).cuda()
    copy.deepcopy(model[0]).cuda()(x)  # cuBLAS takes its workspace
    before = torch.cuda.memory_allocated()
    torch.cuda.reset_peak_memory_stats()
    plan = dovetail.torch.offload(model, "101MiB")
    with torch.no_grad():
        for _ in range(SETTLED):
            model(x)
    activations = 4 * x.nbytes
    assert torch.cuda.max_memory_allocated() - before <= (101 << 20) + activations
    plan.remove()
    assert torch.cuda.memory_allocated() <= before


def test_without_memory_a_model_that_fits_stays_whole(device):
    model = layers()
    twin = copy.deepcopy(model).to(device)
    plan = dovetail.torch.offload(model, device=device)
    assert_same_passes(model, twin, batch(device))
    assert len(plan.resident) == 12 and not plan.packed


def test_packing_keeps_more_on_the_device_and_noise_stays_plain(device):
    trained, noise = layers(), layers()
    with torch.no_grad():
        for layer in noise:
            layer.weight *= 2.0 ** -torch.randint(0, 100, (WIDTH, WIDTH))
    plans = []
    for model in (trained, noise):
        twin, plan = offload_beside_twin(model, device, 0.7, machine=SLOW_LINK)
        assert_same_passes(model, twin, batch(device))
        plans.append(plan)
    assert plans[0].packed and not plans[1].packed
    assert len(plans[0].resident) > len(plans[1].resident)


def test_one_odd_call_keeps_the_plan_and_a_lasting_order_gets_its_own(device):
    model, x = nn.ModuleList([layers(), layers()]), batch(device)
    twins = copy.deepcopy(model).to(device)
    plan = dovetail.torch.offload(list(model), 6 * LAYER_BYTES, device=device, machine=SLOW_LINK)
    assert_same_passes(model[0], twins[0], x)
    made = plan.plans_made
    assert_same_passes(model[1], twins[1], x, passes=1)
    assert unplanned_uses(plan) == 12
    assert_same_passes(model[0], twins[0], x, passes=5)
    assert plan.plans_made == made and {name[0] for name in plan.resident} == {"0"}
    assert_same_passes(model[1], twins[1], x)
    assert unplanned_uses(plan) == 0 and {name[0] for name in plan.resident} == {"1"}
    assert plan.device_bytes <= 6 * LAYER_BYTES


def test_models_that_take_turns_get_one_plan(device):
    models, x = [layers(6), layers(6)], batch(device)
    twins = [copy.deepcopy(model).to(device) for model in models]
    plan = dovetail.torch.offload(models, 6 * LAYER_BYTES, device=device)
    for turn in range(2 * SETTLED):
        assert_same_passes(models[turn % 2], twins[turn % 2], x, passes=1)
        assert turn < 3 or unplanned_uses(plan) == 0
