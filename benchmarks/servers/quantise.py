"""quantise.py FOLDER: writes Q8_0.gguf and Q4_0.gguf beside the weights of a Llama-style model."""

import json
import sys
from pathlib import Path
from typing import Any

import gguf
import numpy
from safetensors import deserialize

folder = Path(sys.argv[1])
config = json.loads((folder / "config.json").read_text())
tokenizer = json.loads((folder / "tokenizer.json").read_text())
HEADS = {
    "q_proj": config["num_attention_heads"],
    "k_proj": config["num_key_value_heads"],
}
CHAT = (
    "{% for turn in messages %}<|im_start|>{{ turn.role }}\n{{ turn.content }}<|im_end|>\n"
    "{% endfor %}<|im_start|>assistant\n"
)


def floats(name: str, tensor: dict[str, Any]) -> Any:
    """A tensor of bfloat16, with each head's rotary halves interleaved as llama.cpp has them."""
    halves = numpy.frombuffer(tensor["data"], numpy.uint16).astype(numpy.uint32)
    values = (halves << 16).view(numpy.float32).reshape(tensor["shape"])
    if heads := HEADS.get(name.split(".")[-2]):
        split = values.reshape(heads, 2, -1, values.shape[1])
        return split.transpose(0, 2, 1, 3).reshape(values.shape)
    return values


def describe(file: Any) -> None:
    """Write the model's shape and its tokenizer."""
    keys = {
        "block_count": "num_hidden_layers",
        "context_length": "max_position_embeddings",
        "embedding_length": "hidden_size",
        "feed_forward_length": "intermediate_size",
        "head_count": "num_attention_heads",
        "head_count_kv": "num_key_value_heads",
        "layer_norm_rms_eps": "rms_norm_eps",
        "rope_freq_base": "rope_theta",
        "bos_token_id": "bos_token_id",
        "eos_token_id": "eos_token_id",
    }
    for ours, theirs in keys.items():
        getattr(file, f"add_{ours}")(config[theirs])
    vocabulary = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    kinds = gguf.TokenType
    file.add_tokenizer_model("gpt2")
    file.add_tokenizer_pre("smollm")
    file.add_token_list(tokens)
    file.add_token_types(
        [kinds.CONTROL if it in special else kinds.NORMAL for it in tokens]
    )
    file.add_token_merges(tokenizer["model"]["merges"])
    file.add_chat_template(CHAT)


names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
tensors = sorted(deserialize((folder / "model.safetensors").read_bytes()))
for kind in (gguf.GGMLQuantizationType.Q8_0, gguf.GGMLQuantizationType.Q4_0):
    writer = gguf.GGUFWriter(folder / f"{kind.name}.gguf", "llama")
    describe(writer)
    for name, tensor in tensors:
        values, known_as = floats(name, tensor), names.get_name(name, (".weight",))
        if values.ndim == 1:
            writer.add_tensor(known_as, values)
        else:
            writer.add_tensor(
                known_as, gguf.quants.quantize(values, kind), raw_dtype=kind
            )
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
