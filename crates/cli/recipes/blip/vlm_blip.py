"""BLIP for visual questions, in transformers. Its answers are a word or two."""

import sys

import torch
from PIL import Image
from serve import Request, serve
from transformers import BlipForQuestionAnswering, BlipProcessor

folder = sys.argv[1]
processor = BlipProcessor.from_pretrained(folder)
model = BlipForQuestionAnswering.from_pretrained(folder).eval()


def answer(request: Request) -> str:
    picture = Image.open(request.input).convert("RGB")
    question = processor(picture, request.fields["prompt"], return_tensors="pt")
    with torch.inference_mode():
        [tokens] = model.generate(**question, max_new_tokens=20, do_sample=False)
    return str(processor.decode(tokens, skip_special_tokens=True))


serve(answer)
