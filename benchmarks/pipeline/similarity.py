"""An outside scorer: the cosine between the embeddings of a repair and of the original.

pip install numpy onnxruntime 'tokenizers<1' huggingface_hub
hf download Xenova/all-MiniLM-L6-v2 onnx/model.onnx tokenizer.json --local-dir models/all-MiniLM-L6-v2
"""

import functools
import json
import sys
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

# The model was trained on at most 256 tokens, of which two mark the ends.
WINDOW = 254

folder = Path(sys.argv[1])
model = onnxruntime.InferenceSession(folder / "onnx" / "model.onnx")
tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
tokenizer.no_padding()
tokenizer.no_truncation()
start, end = tokenizer.encode("").ids


@functools.cache
def embedding(program: str) -> list[float]:
    """The mean over all tokens, a window at a time, so that no part of a long program is cut off."""
    ids = tokenizer.encode(program, add_special_tokens=False).ids
    states = []
    for at in range(0, max(len(ids), 1), WINDOW):
        window = np.array([[start, *ids[at : at + WINDOW], end]], dtype=np.int64)
        inputs = {
            "input_ids": window,
            "attention_mask": np.ones_like(window),
            "token_type_ids": np.zeros_like(window),
        }
        states.append(model.run(None, inputs)[0][0])
    mean = np.concatenate(states).mean(axis=0, dtype=np.float64)
    return list(mean / np.linalg.norm(mean))


def best_repair(output: str, input_file: str) -> str:
    try:
        candidates: list[str] = json.loads(output)["candidates"]
    except (ValueError, KeyError, TypeError):
        return output
    return candidates[0] if candidates else Path(input_file).read_text(encoding="utf-8")


items = {}
for row in map(json.loads, sys.stdin):
    repair = best_repair(row["prediction"] or "", row["input_file"])
    items[row["id"]] = min(
        1.0, float(np.dot(embedding(repair), embedding(row["truth"])))
    )
print(json.dumps({"score": sum(items.values()) / len(items), "items": items}))
