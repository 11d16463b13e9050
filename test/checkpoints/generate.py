"""Writes the tiny checkpoints in this folder, and what transformers computes with each.

Run it with transformers 5 and peft. Then run it with transformers 4 and optimum-onnx, which adds each config as that
version writes it, and an ONNX export.
"""
import copy
import json
import shutil
import tempfile
from pathlib import Path

import torch
import transformers
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM

HERE = Path(__file__).parent
LETTERS = "abcdefghijk"
TEXT = [1 + (at * at + at // 3) % len(LETTERS) for at in range(48)]
PROMPT, NEW = 14, 12

SHAPE = dict(vocab_size=12, hidden_size=16, intermediate_size=12, num_hidden_layers=2, num_attention_heads=4,
             num_key_value_heads=2, max_position_embeddings=512, bos_token_id=0, eos_token_id=0, pad_token_id=0)
WIDE = dict(head_dim=8)
T5 = dict(vocab_size=12, d_model=16, d_kv=6, d_ff=12, num_layers=1, num_decoder_layers=2, num_heads=2, eos_token_id=0,
          relative_attention_num_buckets=8, relative_attention_max_distance=20, decoder_start_token_id=0)
FIRST = dict(original_max_position_embeddings=64)

CASES = {
    "llama": ("llama", dict(attention_bias=True, mlp_bias=True, rope_theta=300.0)),
    "llama-linear": ("llama", dict(**WIDE, rope_scaling=dict(rope_type="linear", factor=3.0))),
    "llama-llama3": ("llama", dict(**WIDE, rope_theta=200.0, tie_word_embeddings=True, rope_scaling=dict(
        rope_type="llama3", factor=8.0, low_freq_factor=1.0, high_freq_factor=4.0, **FIRST))),
    "llama-yarn": ("llama", dict(**WIDE, rope_theta=200.0, rope_scaling=dict(rope_type="yarn", factor=8.0, **FIRST))),
    "mistral": ("mistral", dict(sliding_window=7)),
    "mistral-unwindowed": ("mistral", dict(sliding_window=None)),
    "mixtral": ("mixtral", dict(num_local_experts=4)),
    "qwen2": ("qwen2", dict(use_sliding_window=True, sliding_window=6, max_window_layers=1)),
    "qwen3": ("qwen3", WIDE),
    "qwen3-moe": ("qwen3_moe", dict(**WIDE, num_experts=6, num_experts_per_tok=3, moe_intermediate_size=4,
                                    mlp_only_layers=[0])),
    "gemma2": ("gemma2", dict(**WIDE, sliding_window=7, query_pre_attn_scalar=3, attn_logit_softcapping=2.0,
                              final_logit_softcapping=4.0)),
    "gemma3-text": ("gemma3_text", dict(**WIDE, sliding_window=7, sliding_window_pattern=2, query_pre_attn_scalar=5,
                                        rope_local_base_freq=50.0, rope_scaling=dict(rope_type="linear", factor=8.0))),
    "phi3": ("phi3", dict(sliding_window=9)),
    "phi3-longrope": ("phi3", dict(hidden_size=32, partial_rotary_factor=0.75, **FIRST, rope_scaling=dict(
        type="longrope", short_factor=[1.0, 1.5, 2.0], long_factor=[2.0, 4.0, 8.0]))),
    "olmo2": ("olmo2", {}),
    "smollm3": ("smollm3", dict(no_rope_layer_interval=2, use_sliding_window=True, sliding_window=7)),
    "t5": ("t5", {}),
    "t5-gated": ("t5", dict(feed_forward_proj="gated-gelu", tie_word_embeddings=False)),
}


def config_of(kind, settings):
    return AutoConfig.for_model(kind, **copy.deepcopy({**(T5 if kind == "t5" else SHAPE), **settings}))


def gemma3_config():
    eyes = dict(hidden_size=4, intermediate_size=4, num_hidden_layers=1, num_attention_heads=1, image_size=4, patch_size=2)
    text = copy.deepcopy({**SHAPE, **CASES["gemma3-text"][1]})
    return AutoConfig.for_model("gemma3", text_config=text, vision_config=eyes, mm_tokens_per_image=1)


def scramble(parameters):
    """Large weights make every setting show in the scores. They are exact in bfloat16."""
    for parameter in parameters:
        own = torch.randn_like(parameter) * 0.35 + (parameter.data == 1).all()
        parameter.data = own.bfloat16().float()


def build(config):
    torch.manual_seed(1)
    auto = AutoModelForSeq2SeqLM if config.is_encoder_decoder else AutoModelForCausalLM
    model = auto.from_config(config, attn_implementation="eager").eval()
    scramble(model.parameters())
    return model


@torch.no_grad()
def expect(model, folder):
    """The log-probability of each token of TEXT past the first or, with an encoder, past the prompt; a greedy text."""
    def logits(ids):
        if not model.config.is_encoder_decoder:
            return model(input_ids=torch.tensor([ids])).logits[0]
        return model(input_ids=torch.tensor([ids[:PROMPT]]), decoder_input_ids=torch.tensor([[0, *ids[PROMPT:]]])).logits[0]

    rows = logits(TEXT[:-1]).log_softmax(-1)
    ids = TEXT[:PROMPT]
    for _ in range(NEW):
        ids = [*ids, 1 + int(logits(ids)[-1, 1:].argmax())]
    spell = lambda some: "".join(LETTERS[each - 1] for each in some)
    logprobs = [round(float(row[target]), 7) for row, target in zip(rows, TEXT[-len(rows):])]
    expected = dict(text=spell(TEXT), logprobs=logprobs, prompt=spell(ids[:PROMPT]), greedy=spell(ids[PROMPT:]))
    (folder / "expected.json").write_text(json.dumps(expected) + "\n")


def save(model, name):
    folder = HERE / name
    shutil.rmtree(folder, ignore_errors=True)
    expect(model, folder.mkdir() or folder)
    copy.deepcopy(model).bfloat16().save_pretrained(folder)
    (folder / "generation_config.json").unlink()
    return folder


def write_pickles():
    """In shards with tied weights, and in the format before 1.6 with a matrix that is stored by columns."""
    model = build(config_of(*CASES["llama-llama3"]))
    state = copy.deepcopy(model).half().state_dict()
    for name in ["pickle", "pickle-old"]:
        folder = save(model, name)
        (folder / "model.safetensors").unlink()
    shards = {key: f"pytorch_model-{int('layers.1' in key)}.bin" for key in state}
    for file in set(shards.values()):
        torch.save({key: state[key] for key in state if shards[key] == file}, HERE / "pickle" / file)
    (HERE / "pickle/pytorch_model.bin.index.json").write_text(json.dumps(dict(weight_map=shards)))
    for key in ["model.layers.0.mlp.up_proj.weight", "model.embed_tokens.weight"]:
        state[key] = state[key].T.contiguous().T
    torch.save(state, HERE / "pickle-old/pytorch_model.bin", _use_new_zipfile_serialization=False)


def write_adapters():
    from peft import LoraConfig, get_peft_model

    adapters = {
        "lora-llama": ("llama", dict(target_modules="all-linear", modules_to_save=["lm_head"], bias="lora_only")),
        "lora-phi3": ("phi3", dict(target_modules=["qkv_proj", "down_proj"], use_rslora=True,
                                   rank_pattern={"down_proj": 3}, alpha_pattern={"1.mlp.down_proj": 1})),
    }
    for name, (base, settings) in adapters.items():
        model = get_peft_model(build(config_of(*CASES[base])), LoraConfig(r=2, lora_alpha=3, **settings)).eval()
        scramble(each for each in model.parameters() if each.requires_grad)
        shutil.rmtree(HERE / name, ignore_errors=True)
        model.save_pretrained(HERE / name)
        (HERE / name / "README.md").unlink()
        expect(model.merge_and_unload(), HERE / name)


def write_export():
    import onnx
    from optimum.exporters.onnx import onnx_export_from_model

    model = build(config_of("opt", dict(ffn_dim=12, word_embed_proj_dim=16, max_position_embeddings=64)))
    folder = save(model, "exported")
    (folder / "model.safetensors").unlink()
    with tempfile.TemporaryDirectory() as output:
        onnx_export_from_model(model, output, task="text-generation-with-past")
        onnx.save(onnx.load(Path(output) / "model.onnx"), folder / "model.onnx", save_as_external_data=True,
                  location="model.onnx_data")


configs = {**{name: config_of(*case) for name, case in CASES.items()}, "gemma3": gemma3_config()}
if transformers.__version__.startswith("4"):
    for name, config in configs.items():
        config.to_json_file(HERE / name / "config.v4.json")
    write_export()
else:
    for name, config in configs.items():
        save(build(config), name)
    write_pickles()
    write_adapters()
