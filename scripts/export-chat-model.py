"""Puts what the tests give to llama-server into a folder: SmolLM2 as GGUF, and an image projector with random weights."""

import json, sys
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import snapshot_download
from safetensors.torch import load_file

out = Path(sys.argv[1])
out.mkdir(parents=True, exist_ok=True)
source = Path(snapshot_download("HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=["config.json", "tokenizer*.json", "model.safetensors"]))
config, tokenizer, chat = (json.loads((source / f"{name}.json").read_text()) for name in ["config", "tokenizer", "tokenizer_config"])
width, layers = config["hidden_size"], config["num_hidden_layers"]
heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}


def save(name, architecture, settings, tensors):
    """Each setting is named without the architecture's prefix, unless it is the tokenizer's. Tensors are (values, type)."""
    writer = gguf.GGUFWriter(out / name, architecture)
    for key, value in settings.items():
        add = {bool: writer.add_bool, int: writer.add_uint32, float: writer.add_float32, str: writer.add_string, list: writer.add_array}
        add[type(value)](key if key.startswith("tokenizer.") else f"{architecture}.{key}", value)
    for key, (values, kind) in tensors.items():
        writer.add_tensor(key, gguf.quantize(values, kind), raw_dtype=kind)
    for step in [writer.write_header_to_file, writer.write_kv_data_to_file, writer.write_tensors_to_file, writer.close]:
        step()


def convert(name, tensor):
    values = tensor.float().numpy()
    part = name.split(".")[-2]
    if part in heads:
        # Hugging Face rotates a head's two halves against each other, and llama.cpp its neighbouring rows.
        values = values[np.arange(len(values)).reshape(heads[part], 2, -1).transpose(0, 2, 1).ravel()]
    return values, Kind.Q8_0 if values.ndim == 2 else Kind.F32


Kind = gguf.GGMLQuantizationType
ids = tokenizer["model"]["vocab"]
tokens = sorted(ids, key=ids.get)
control = {token["id"] for token in tokenizer["added_tokens"]}
names = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, layers)
save(
    "chat.gguf",
    "llama",
    {
        "block_count": layers,
        "context_length": config["max_position_embeddings"],
        "embedding_length": width,
        "feed_forward_length": config["intermediate_size"],
        "attention.head_count": heads["q_proj"],
        "attention.head_count_kv": heads["k_proj"],
        "attention.layer_norm_rms_epsilon": config["rms_norm_eps"],
        "rope.freq_base": float(config["rope_theta"]),
        "tokenizer.ggml.model": "gpt2",
        "tokenizer.ggml.pre": "smollm",
        "tokenizer.ggml.tokens": tokens,
        "tokenizer.ggml.token_type": [int(gguf.TokenType.CONTROL if at in control else gguf.TokenType.NORMAL) for at in range(len(tokens))],
        "tokenizer.ggml.merges": [pair if isinstance(pair, str) else " ".join(pair) for pair in tokenizer["model"]["merges"]],
        "tokenizer.ggml.bos_token_id": config["bos_token_id"],
        "tokenizer.ggml.eos_token_id": config["eos_token_id"],
        "tokenizer.ggml.add_bos_token": False,
        "tokenizer.chat_template": chat["chat_template"],
    },
    {names.get_name(name, [".weight"]): convert(name, tensor) for name, tensor in load_file(source / "model.safetensors").items()},
)

# The projector makes the server decode and embed an image. What the model then says of the image means nothing.
SIDE, PATCH, INNER, BLOCKS = 28, 14, 32, 2
shapes = {"v.class_embd": [INNER], "v.patch_embd.weight": [INNER, 3, PATCH, PATCH], "v.position_embd.weight": [(SIDE // PATCH) ** 2 + 1, INNER]}
weights = {"mm.0": [width, INNER], "mm.2": [width, width]}
for block in range(BLOCKS):
    for part in ["ln1", "attn_q", "attn_k", "attn_v", "attn_out", "ln2", "ffn_up", "ffn_down"]:
        weights[f"v.blk.{block}.{part}"] = [INNER] if part.startswith("ln") else [INNER, INNER]
for name, shape in weights.items():
    shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
random = np.random.default_rng(1)
save(
    "projector.gguf",
    "clip",
    {
        "has_vision_encoder": True,
        "has_llava_projector": True,
        "projector_type": "mlp",
        "use_gelu": True,
        "vision.image_size": SIDE,
        "vision.patch_size": PATCH,
        "vision.embedding_length": INNER,
        "vision.feed_forward_length": INNER,
        "vision.projection_dim": width,
        "vision.block_count": BLOCKS,
        "vision.attention.head_count": 1,
        "vision.attention.layer_norm_epsilon": 1e-5,
        "vision.image_mean": [0.5, 0.5, 0.5],
        "vision.image_std": [0.5, 0.5, 0.5],
    },
    {name: (random.normal(0, 0.02, shape).astype(np.float32), Kind.F16 if len(shape) == 4 else Kind.F32) for name, shape in shapes.items()},
)
