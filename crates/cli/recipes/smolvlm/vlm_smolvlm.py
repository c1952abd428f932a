"""SmolVLM in transformers: greedy, in 32-bit floats, with the picture as one tile."""

import argparse

import torch
from PIL import Image
from serve import Request, serve
from transformers import AutoModelForImageTextToText, AutoProcessor

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("model", help="the model's folder")
parser.add_argument("--tokens", type=int, default=24, help="the longest reply")
arguments = parser.parse_args()

processor = AutoProcessor.from_pretrained(arguments.model, do_image_splitting=False)
model = AutoModelForImageTextToText.from_pretrained(
    arguments.model, dtype=torch.float32
).eval()


def reply(request: Request) -> str:
    content = [{"type": "image"}, {"type": "text", "text": request.fields["prompt"]}]
    chat = [{"role": "user", "content": content}]
    inputs = processor(
        text=processor.apply_chat_template(chat, add_generation_prompt=True),
        images=[Image.open(request.input).convert("RGB")],
        return_tensors="pt",
    )
    with torch.inference_mode():
        [tokens] = model.generate(
            **inputs, max_new_tokens=arguments.tokens, do_sample=False
        )
    new_tokens = tokens[inputs["input_ids"].shape[1] :]
    return str(processor.decode(new_tokens, skip_special_tokens=True)).strip()


serve(reply)
