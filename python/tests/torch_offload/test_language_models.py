"""Models of transformers and adapters of PEFT."""

import copy

import pytest
import torch
from offloading import SLOW_LINK, assert_same_bits, offload_beside_twin, size_of

import dovetail

transformers = pytest.importorskip("transformers")

SMALL = {
    "hidden_size": 64,
    "intermediate_size": 128,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "vocab_size": 256,
}
GREEDY = {"max_new_tokens": 12, "min_new_tokens": 12, "do_sample": False, "pad_token_id": 0}


def llama():
    config = transformers.LlamaConfig(num_hidden_layers=6, tie_word_embeddings=True, **SMALL)
    return transformers.AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16).eval()


def mixtral():
    config = transformers.MixtralConfig(num_hidden_layers=4, num_local_experts=4, **SMALL)
    return transformers.AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16).eval()


def t5():
    config = transformers.T5Config(
        d_model=64, d_ff=128, d_kv=16, num_heads=4, num_layers=3, vocab_size=256, decoder_start_token_id=0
    )
    return transformers.T5ForConditionalGeneration(config).bfloat16().eval()


def assert_generate_alike(model, twin):
    prompt = torch.randint(3, 256, (1, 9)).to(model.device)
    ours, theirs = (
        one.generate(input_ids=prompt, output_logits=True, return_dict_in_generate=True, **GREEDY)
        for one in (model, twin)
    )
    assert_same_bits(torch.stack(ours.logits), torch.stack(theirs.logits))


@pytest.mark.parametrize("make", [llama, mixtral, t5])
def test_generate_gives_the_same_logits_and_the_model_knows_its_device(device, make):
    model = make()
    twin, plan = offload_beside_twin(model, device, 0.3, machine=SLOW_LINK)
    assert (model.device, model.dtype) == (twin.device, twin.dtype)
    assert_generate_alike(model, twin)
    assert_generate_alike(model, twin)
    assert plan.packed


def test_a_saved_model_runs_from_its_files(device, tmp_path):
    accelerate = pytest.importorskip("accelerate")
    model = llama()
    twin, _ = offload_beside_twin(model, device, machine=SLOW_LINK)
    assert_generate_alike(model, twin)
    model.save_pretrained(tmp_path, max_shard_size="200KB")
    with accelerate.init_empty_weights():
        empty = transformers.AutoModelForCausalLM.from_config(model.config).eval()
    empty.tie_weights()
    dovetail.torch.offload(empty, size_of(twin) // 3, device=device, files=tmp_path, host_memory=size_of(twin) // 3)
    assert_generate_alike(empty, twin)


def test_adapters_are_added_swapped_and_merged_after_wrapping(device):
    peft = pytest.importorskip("peft")
    model = llama()
    twin, _ = offload_beside_twin(model, device, machine=SLOW_LINK)
    assert_generate_alike(model, twin)
    adapted = []
    for one in (model, twin):
        torch.manual_seed(2)
        config = peft.LoraConfig(r=2, target_modules=["q_proj", "up_proj"], init_lora_weights=False)
        adapted.append(peft.get_peft_model(one, config, "first").eval())
        adapted[-1].add_adapter("second", config)
    for name in ("first", "second"):
        for one in adapted:
            one.set_adapter(name)
        assert_generate_alike(*adapted)
    assert_generate_alike(*(one.merge_and_unload(safe_merge=True) for one in adapted))


def test_a_public_language_model_writes_the_same_text():
    name = "distilbert/distilgpt2"
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        model = transformers.AutoModelForCausalLM.from_pretrained(name)
    except OSError as error:
        pytest.skip(f"{name} cannot be downloaded: {error}")
    prompt, twin = tokenizer("The tide came in, and", return_tensors="pt"), copy.deepcopy(model)
    plan = dovetail.torch.offload(model, "180MiB", device="cpu")
    ours, theirs = (tokenizer.decode(one.generate(**prompt, **GREEDY)[0]) for one in (model, twin))
    assert ours == theirs and ours.startswith("The tide came in, and the")
    assert plan.device_bytes < 0.6 * size_of(twin)
