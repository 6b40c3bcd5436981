"""What cannot work is refused at once, with the reason."""

import pytest
import torch
from offloading import WIDTH, assert_same_passes, batch, layers, offload_beside_twin
from torch import nn

import dovetail
from dovetail.torch import offload


class Quantised(torch.Tensor):
    pass


def with_weight(weight):
    model = layers()
    model[7].weight = nn.Parameter(weight, requires_grad=False)
    return model


@pytest.mark.parametrize(
    ("make", "options", "message"),
    [
        (lambda: with_weight(torch.zeros(4, 4).as_subclass(Quantised)), {}, r"'7\.weight' is of the tensor subclass"),
        (lambda: with_weight(torch.eye(4).to_sparse()), {}, r"'7\.weight' is quantised, sparse"),
        (lambda: nn.LazyLinear(3), {}, "no shape yet"),
        (lambda: torch.compile(layers(), backend="eager"), {}, "torch.compile"),
        (layers, {"memory": "31KiB"}, r"'0\.weight' takes 32 KiB.*at least 32768 bytes"),
        (layers, {"memory": "lots"}, "memory"),
        (layers, {"host_memory": "64KiB"}, "meta device"),
        (layers, {"device": "toaster"}, "neither"),
    ],
)
def test_a_refused_model_is_left_as_it_was(make, options, message):
    model = make()
    before = [(type(weight), id(weight)) for weight in model.parameters()]
    with pytest.raises(dovetail.InputError, match=message):
        offload(model, **{"memory": "1MiB", "device": "cpu", **options})
    assert [(type(weight), id(weight)) for weight in model.parameters()] == before


def test_a_model_is_offloaded_only_once():
    model = layers()
    offload(model, "100KiB", device="cpu")
    with pytest.raises(dovetail.InputError, match="offloaded already"):
        offload(model, "100KiB", device="cpu")


def test_a_misspelt_keyword_and_another_type_are_named():
    with pytest.raises(TypeError, match="did you mean 'memory'"):
        offload(layers(), memroy="1GiB")
    with pytest.raises(TypeError, match="not str"):
        offload("gpt2", device="cpu")


def test_an_operation_on_more_weights_than_fit_is_refused(device):
    model = layers()
    twin, _ = offload_beside_twin(model, device, 0.2)
    with pytest.raises(dovetail.InputError, match="one operation reads 384 KiB"):
        torch.cat(list(model.parameters()))
    assert_same_passes(model, twin, batch(device))


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda weight: weight.detach().t_(), "cannot act on"),
        (lambda weight: weight.detach().as_strided((2 * WIDTH, WIDTH), (WIDTH, 1)), "clone"),
        (lambda weight: torch.from_dlpack(weight.detach()), "no lasting address"),
        (lambda weight: weight.share_memory_(), "another process"),
    ],
)
def test_what_needs_a_weights_own_memory_is_refused(device, misuse, message):
    model = layers()
    offload_beside_twin(model, device)
    with pytest.raises(dovetail.InputError, match=message):
        misuse(model[0].weight)


@pytest.mark.parametrize("part", [lambda model: model, lambda model: model[3]], ids=["whole", "one layer"])
def test_compiling_afterwards_is_refused(device, part):
    model = layers()
    twin, _ = offload_beside_twin(model, device)
    with pytest.raises(dovetail.InputError, match=r"torch\.compile needs weights that stay put"):
        torch.compile(part(model), backend="eager")(batch(device))
    assert_same_passes(model, twin, batch(device))


@pytest.mark.gpu
@pytest.mark.filterwarnings("ignore:The CUDA Graph is empty")
def test_capturing_a_cuda_graph_and_moving_the_model_are_refused():
    model, x = layers(), batch("cuda")
    twin, _ = offload_beside_twin(model, "cuda")
    assert_same_passes(model, twin, x)
    for part in (model, model[3]):
        with pytest.raises(dovetail.InputError, match="CUDA graph"), torch.cuda.graph(torch.cuda.CUDAGraph()):
            part(x)
    with pytest.raises(dovetail.InputError, match="remove"):
        model.cpu()
    assert_same_passes(model, twin, x)


def test_exporting_is_refused():
    model = layers()
    offload(model, "100KiB", device="cpu")
    with pytest.raises(dovetail.InputError, match="exported"):
        torch.export.export(model, (batch("cpu"),))
