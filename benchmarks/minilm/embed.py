import sys

from benchclaim import serve
from onnxruntime import InferenceSession, SessionOptions
from tokenizers import Tokenizer

(options := SessionOptions()).intra_op_num_threads = 1
model = InferenceSession(sys.argv[1], options)
tokenizer = Tokenizer.from_file("models/tokenizer.json").compile()


def embed(text: bytes) -> object:
    it = tokenizer.encode(text.decode(), padding=None)
    feed = {"input_ids": [it.ids], "attention_mask": [it.attention_mask]}
    return model.run(None, feed | {"token_type_ids": [it.type_ids]})[0][0].mean(axis=0)


serve(embed)
