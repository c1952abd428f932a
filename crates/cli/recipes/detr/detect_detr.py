"""DETR in transformers. It answers with all 100 boxes, since AP needs no score threshold."""

import argparse

import torch
from PIL import Image
from serve import Request, serve
from transformers import AutoImageProcessor, AutoModelForObjectDetection

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("model", help="the model's folder")
parser.add_argument("--size", type=int, default=800, help="the shorter side, in pixels")
arguments = parser.parse_args()

size = {
    "shortest_edge": arguments.size,
    "longest_edge": round(arguments.size * 1333 / 800),
}
processor = AutoImageProcessor.from_pretrained(arguments.model, size=size)
model = AutoModelForObjectDetection.from_pretrained(arguments.model).eval()


def detect(request: Request) -> list[dict[str, object]]:
    image = Image.open(request.input).convert("RGB")
    with torch.inference_mode():
        outputs = model(**processor(images=image, return_tensors="pt"))
    [found] = processor.post_process_object_detection(
        outputs, threshold=0.0, target_sizes=[(image.height, image.width)]
    )
    rows = zip(
        *(found[key].tolist() for key in ("labels", "boxes", "scores")), strict=True
    )
    return [
        {
            "category_id": label,
            "bbox": [left, top, right - left, bottom - top],
            "score": score,
        }
        for label, (left, top, right, bottom), score in rows
    ]


serve(detect)
