"""Models on the meta device, whose weights are in files."""

import os

import pytest
import torch
from offloading import LAYER_BYTES, SLOW_LINK, WIDTH, assert_same_passes, batch, layers
from torch import nn

import dovetail

safetensors = pytest.importorskip("safetensors.torch")


def built():
    return nn.Sequential(layers(24), nn.LayerNorm(WIDTH).bfloat16())


def on_meta():
    with torch.device("meta"):
        return built()


@pytest.fixture
def twin(tmp_path):
    model = built()
    tensors = list(model.state_dict().items())
    safetensors.save_file(dict(tensors[:10]), tmp_path / "first.safetensors")
    safetensors.save_file(dict(tensors[10:]), tmp_path / "second.safetensors")
    return model


def offload(model, files, device="cpu", layers_on_host=8):
    host = layers_on_host and layers_on_host * LAYER_BYTES
    return dovetail.torch.offload(
        model, 8 * LAYER_BYTES, device=device, files=files, host_memory=host, machine=SLOW_LINK
    )


@pytest.mark.parametrize("layers_on_host", [1, 8])
def test_a_model_runs_from_its_files_within_both_limits(device, twin, tmp_path, layers_on_host):
    model = on_meta()
    plan = offload(model, tmp_path, device, layers_on_host)
    assert_same_passes(model, twin.to(device), batch(device))
    assert (layers_on_host - 2) * LAYER_BYTES < plan.host_bytes <= layers_on_host * LAYER_BYTES
    assert plan.device_bytes <= 8 * LAYER_BYTES
    plan.report(tmp_path / "plan.html")
    assert "reads files" in (tmp_path / "plan.html").read_text()


def test_files_that_fit_the_host_are_read_once_and_may_be_packed(device, twin, tmp_path):
    model = on_meta()
    plan = offload(model, sorted(tmp_path.iterdir()), device, None)
    assert_same_passes(model, twin.to(device), batch(device))
    assert plan.packed and plan.host_bytes == 24 * LAYER_BYTES


def test_a_change_is_kept_and_never_reaches_the_file(device, twin, tmp_path):
    model, files = on_meta(), {path: path.read_bytes() for path in tmp_path.iterdir()}
    plan = offload(model, tmp_path, device)
    assert_same_passes(model, twin.to(device), batch(device))
    with torch.no_grad():
        for one in (model, twin):
            for at in (0, 23):
                one[0][at].weight.mul_(2)
    assert_same_passes(model, twin, batch(device))
    assert plan.host_bytes <= 8 * LAYER_BYTES
    plan.remove()
    assert_same_passes(model.to(device), twin, batch(device), passes=1)
    with torch.no_grad():
        model.cpu()[0][1].weight.zero_()
    assert all(path.read_bytes() == content for path, content in files.items())


def test_more_changes_than_the_host_can_hold_are_refused(twin, tmp_path):
    model = on_meta()
    offload(model, tmp_path, layers_on_host=2)
    with torch.no_grad():
        for one in (model, twin):
            one[0][0].weight.mul_(2)
        with pytest.raises(dovetail.InputError, match=r"'0\.1\.weight'.*host's limit"):
            model[0][1].weight.mul_(2)
    assert_same_passes(model, twin, batch("cpu"))


def test_a_conversion_that_the_host_cannot_hold_finishes_once_the_plan_is_removed(twin, tmp_path):
    model = on_meta()
    plan = offload(model, tmp_path)
    with pytest.raises(dovetail.InputError, match="host's limit"):
        model.float()
    assert {layer.weight.dtype for layer in model[0]} == {torch.float32, torch.bfloat16}
    plan.remove()
    assert_same_passes(model.float(), twin.float(), batch("cpu", dtype=torch.float32), passes=1)


def test_a_file_that_is_cut_short_later_fails_the_call(twin, tmp_path):
    model, path = on_meta(), tmp_path / "second.safetensors"
    content, written = path.read_bytes(), path.stat().st_mtime_ns
    offload(model, tmp_path, layers_on_host=1)
    assert_same_passes(model, twin, batch("cpu"))
    os.truncate(path, 5000)
    with pytest.raises(dovetail.InputError, match=r"second\.safetensors: it was overwritten"):
        model(batch("cpu"))
    os.utime(path, ns=(written, written))
    with pytest.raises(dovetail.InputError, match=r"second\.safetensors"):
        model(batch("cpu"))
    path.write_bytes(content)
    os.utime(path, ns=(written, written))
    assert_same_passes(model, twin, batch("cpu"))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda content: b"", "not a whole"),
        (lambda content: content[:20], "within its header"),
        (lambda content: content[:-1], "ends within '"),
        (lambda content: content.replace(b"[128,128]", b"[128,127]"), "do not match"),
        (lambda content: content.replace(b"[128,128]", b"[256, 64]"), r"shape \(256, 64\)"),
        (lambda content: content.replace(b"BF16", b"XX16"), "dtype 'XX16'"),
        (lambda content: content.replace(b"0.3.weight", b"0.3.wrong!"), r"'0\.3\.weight'.*none of the files"),
        (lambda content: content.replace(b'"0.3.weight"', b'"1.weight"  '), "is in .* too"),
    ],
)
def test_a_damaged_file_is_named_and_the_model_is_left_alone(twin, tmp_path, damage, message):
    path, model = tmp_path / "first.safetensors", on_meta()
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(dovetail.InputError, match=message):
        offload(model, tmp_path)
    assert all(weight.is_meta for weight in model.parameters())


def test_missing_files_are_named(tmp_path):
    for files, message in [(None, "`files`"), (tmp_path, "has no"), (tmp_path / "x.safetensors", "No such file")]:
        with pytest.raises(dovetail.InputError, match=message):
            offload(on_meta(), files)


def test_the_files_also_replace_the_tensors_that_were_built_with_values(tmp_path):
    twin = nn.Sequential(layers(2), nn.BatchNorm1d(WIDTH).bfloat16())
    twin(batch("cpu"))
    safetensors.save_file(twin.state_dict(), tmp_path / "model.safetensors")
    model = nn.Sequential(layers(2), nn.BatchNorm1d(WIDTH))
    with pytest.raises(dovetail.InputError, match="has its values already"):
        offload(model, tmp_path)
    model[0][0].to("meta")
    offload(model, tmp_path)
    assert_same_passes(model.eval(), twin.eval(), batch("cpu"))


def test_two_models_cannot_take_the_same_tensor_of_a_file(twin, tmp_path):
    with pytest.raises(dovetail.InputError, match=r"fits both '0\.0\.0\.weight' and '1\.0\.0\.weight'"):
        offload([on_meta(), on_meta()], tmp_path)
