import copy

import pytest
import torch

import dovetail
from dovetail.torch import workload

nn, F = torch.nn, torch.nn.functional
WIDTH = 256
MATRIX = WIDTH * WIDTH * 4
ROW = WIDTH * 4


class Model(nn.Module):
    def __init__(self, function, **parts):
        super().__init__()
        self.function = function
        for name, part in parts.items():
            setattr(self, name, part)

    def forward(self, *args):
        return self.function(self, *args)


@pytest.fixture(params=["cpu", "meta"])
def device(request):
    with torch.device(request.param):
        yield


def linear(bias=False, **options):
    return nn.Linear(WIDTH, WIDTH, bias=bias, **options)


def rows(count=8, **options):
    return torch.ones(count, WIDTH, **options)


def costs(work):
    return [(op["flops"], op["traffic"]) for op in work["ops"]]


def sizes(work):
    return {buffer["name"]: buffer["size"] for buffer in work["buffers"]}


def test_each_large_weight_begins_an_op_and_small_ones_only_take_memory(device):
    work = workload(nn.Sequential(nn.ReLU(), linear(bias=True), nn.ReLU(), linear()), rows())
    product = 2 * 8 * WIDTH * WIDTH
    assert costs(work) == [(product, MATRIX + ROW + 2 * 16 * ROW), (0, 16 * ROW), (product, MATRIX + 16 * ROW)]
    assert sizes(work) == {"1.weight": MATRIX, "3.weight": MATRIX, "(small weights)": ROW, "(activations)": 24 * ROW}
    first, second = (op for op in dovetail.simulate(work, machine="h100").ops if op["name"][0] in "12")
    assert first["end_us"] <= second["start_us"]


def test_tied_weights_are_one_buffer_and_a_lookup_moves_only_its_rows(device):
    model = nn.Sequential(nn.Embedding(WIDTH, WIDTH), linear())
    model[1].weight = model[0].weight
    work = workload(model, torch.arange(8))
    assert [op["reads"] for op in work["ops"]] == [["0.weight"], ["0.weight"]]
    assert costs(work) == [(0, 8 * 8 + 16 * ROW), (2 * 8 * WIDTH * WIDTH, MATRIX + 16 * ROW)]


def test_a_view_is_free_and_counts_as_its_weight_and_an_unused_weight_is_left_out(device):
    model = Model(lambda m, x: x.view(8, -1) @ m.used.weight.detach()[:64].T, used=linear(), unused=linear())
    work = workload(model, rows())
    assert costs(work) == [(2 * 8 * WIDTH * 64, 64 * ROW + 8 * ROW + 8 * 64 * 4)]
    assert sizes(work) == {"used.weight": MATRIX, "(activations)": 8 * ROW + 8 * 64 * 4}


@pytest.mark.parametrize(("causal", "scores"), [(False, 64 * 64), (True, 64 * 65 // 2)])
def test_attention_is_one_fused_kernel(device, causal, scores):
    model = Model(lambda _, q, k, v: F.scaled_dot_product_attention(q, k, v, is_causal=causal, enable_gqa=True))
    query, key, value = (torch.ones(1, heads, 64, 16) for heads in (4, 2, 2))
    work = workload(model, query, key, value)
    moved = 2 * query.nbytes + key.nbytes + value.nbytes
    assert costs(work) == [(4 * 4 * scores * 16, moved)]
    assert sizes(work) == {"(activations)": moved}


def test_pytorchs_own_transformer_shows_its_products_and_never_holds_its_scores(device):
    model = nn.TransformerEncoderLayer(WIDTH, 32, WIDTH, batch_first=True).eval()
    work = workload(model, rows(512)[None])
    assert sum(op["flops"] > 0 for op in work["ops"]) == 4
    assert sum(op["flops"] for op in work["ops"]) == 2 * 512 * 6 * WIDTH * WIDTH + 4 * 512 * 512 * WIDTH
    assert sizes(work)["(activations)"] < 32 * 512 * 512


def test_an_lstm_has_the_flops_of_its_gates(device):
    work = workload(nn.LSTM(WIDTH, WIDTH), rows())
    assert sum(op["flops"] for op in work["ops"]) == 2 * 8 * 8 * WIDTH * WIDTH


def test_inference_mode_changes_nothing(device):
    expected = workload(linear(), rows())
    with torch.inference_mode():
        assert workload(linear(), rows()) == expected


@pytest.mark.parametrize(
    ("dtype", "precision", "ratio"),
    [("bfloat16", "bf16", 1.44), ("float16", "fp16", 1.13), ("float32", "fp32", 1.18), ("float64", "fp64", None)],
)
def test_the_dtype_gives_the_precision_and_the_compression(dtype, precision, ratio):
    work = workload(linear(device="meta", dtype=getattr(torch, dtype)), rows(dtype=getattr(torch, dtype)))
    assert work["ops"][0]["precision"] == precision
    assert work["buffers"][0].get("compression") == ratio
    assert work["buffers"][0].get("dtype") == (dtype if ratio else None)
    assert dovetail.simulate(work, machine="rtx4090").ok


def test_a_real_model_and_the_random_numbers_are_left_as_they_were():
    def forward(model, x):
        model.layer.weight.mul_(2)
        model.calls += 1
        model.last = F.dropout(model.norm(model.layer(x)))

    model = Model(forward, layer=linear(), norm=nn.BatchNorm1d(WIDTH), calls=0)
    state, random_state = copy.deepcopy(model.state_dict()), torch.get_rng_state()
    work = workload(model, rows())
    torch.testing.assert_close(model.state_dict(), state, rtol=0, atol=0)
    assert torch.equal(torch.get_rng_state(), random_state)
    assert model.calls == 0 and not hasattr(model, "last")
    assert "layer.weight" in work["ops"][0]["updates"] and "compression" not in work["buffers"][0]


def test_a_branch_on_values_is_followed_on_the_cpu_and_refused_on_meta():
    model = Model(lambda m, x: m.up(x) if x.sum() > 0 else m.down(x), up=linear(), down=linear())
    assert workload(model, rows())["ops"][0]["reads"] == ["up.weight"]
    assert workload(model, -rows())["ops"][0]["reads"] == ["down.weight"]
    with pytest.raises(dovetail.InputError, match=r"needs the values.*on the CPU"):
        workload(model.to("meta"), rows())


def test_a_meta_model_may_have_real_buffers():
    model = Model(lambda m, x: m.layer(x) * m.scale, layer=linear(device="meta"), scale=torch.ones(WIDTH))
    assert costs(workload(model, rows())) == [(2 * 8 * WIDTH * WIDTH, MATRIX + 16 * ROW), (0, 17 * ROW)]


def test_names_stay_plain_text():
    name = "$i $(1+1) $$ [0:1], {x}"
    model = Model(lambda m, x: getattr(m, name)(x), **{name: linear()})
    result = dovetail.simulate(workload(model, rows()), machine="h100")
    assert f"1 {name}.weight" in [op["name"] for op in result.ops]


def test_activations_count_against_the_limit():
    work = workload(linear(device="meta"), rows(4096, device="meta"))
    assert dovetail.simulate(work, machine="h100", memory_limit="9MiB").ok
    with pytest.raises(dovetail.InputError):
        dovetail.simulate(work, machine="h100", memory_limit="8MiB")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: len, "must be a torch.nn.Module"),
        (lambda: nn.LazyLinear(4), "weight has no shape yet"),
        (lambda: nn.Linear(3, 3), "Linear failed.*give the inputs"),
        (lambda: Model(None, table=torch.eye(2).to_sparse()), "table is sparse"),
        (nn.Identity, "computed nothing"),
    ],
)
def test_what_cannot_be_priced_is_refused_with_its_cause(make, message):
    with pytest.raises(dovetail.InputError, match=message):
        workload(make(), rows())


def test_a_llama_on_meta_has_the_flops_of_its_shapes():
    transformers = pytest.importorskip("transformers")
    with torch.device("meta"):
        model = transformers.LlamaForCausalLM(transformers.LlamaConfig(num_hidden_layers=2)).bfloat16()
    work = workload(model, input_ids=torch.zeros(1, 2048, dtype=torch.long))
    products = 2 * 2048 * 4096 * (2 * (4 * 4096 + 3 * 11008) + 32000)
    attention = 2 * 4 * 4096 * (2048 * 2049 // 2)
    assert sum(not op["name"].startswith("after") for op in work["ops"]) == 2 * 7 + 2
    assert sum(op["flops"] for op in work["ops"]) == pytest.approx(products + attention, rel=1e-6)
    assert dovetail.simulate(work, machine="rtx4090", memory_limit="1GiB", iterations=100).ok
