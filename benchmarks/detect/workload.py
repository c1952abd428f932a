"""The workload of the detection benchmark, its peers, and the scorer that compares their figures.

make FOLDER          writes 5,000 images' truth and 500,000 detections, from a fixed seed
pycocotools FOLDER   prints the twelve figures that pycocotools gives for them
hotcoco FOLDER       prints those of hotcoco
compare              as an outside scorer: the largest difference between output and truth
"""

import contextlib
import json
import random
import sys
from pathlib import Path
from typing import Any

IMAGES, CATEGORIES, DETECTIONS_PER_IMAGE = 5000, 80, 100
NAMES = [
    *["ap", "ap50", "ap75", "ap_small", "ap_medium", "ap_large"],
    *["ar1", "ar10", "ar100", "ar_small", "ar_medium", "ar_large"],
]
Record = dict[str, Any]
draw = random.Random(1).random


def category() -> int:
    """As in COCO, a few categories hold most of the boxes."""
    return 1 + int(CATEGORIES * draw() * draw() * draw())


def box() -> list[float]:
    side = 8 + 300 * draw() * draw() * draw()
    width, height = side * (0.5 + draw()), side * (0.5 + draw())
    return [
        round(x, 2)
        for x in ((640 - width) * draw(), (480 - height) * draw(), width, height)
    ]


def annotation(image: int, number: int) -> Record:
    left, top, width, height = bbox = box()
    corners = ((left + width * draw(), top + height * draw()) for _ in range(24))
    return {
        "id": number,
        "image_id": image,
        "category_id": category(),
        "bbox": bbox,
        "area": round(width * height * (0.4 + draw() / 2), 2),
        "iscrowd": int(draw() < 0.012),
        "segmentation": [[round(x, 2) for corner in corners for x in corner]],
    }


def detection(image: int, truths: list[Record]) -> Record:
    """About three near misses or hits for each true box, and noise for the rest."""
    if draw() * DETECTIONS_PER_IMAGE >= 3 * len(truths):
        label, bbox, score = category(), box(), 0.6 * draw() * draw()
    else:
        truth, error = truths[int(draw() * len(truths))], 0.6 * draw()
        sides = truth["bbox"][2:] * 2
        moves = [side * error * (draw() - 0.5) for side in sides]
        bbox = [
            round(x + move, 2) for x, move in zip(truth["bbox"], moves, strict=True)
        ]
        label, score = truth["category_id"], (1 - error) * draw()
    return {
        "image_id": image,
        "category_id": label,
        "bbox": bbox,
        "score": round(score, 4),
    }


def make(folder: Path) -> None:
    images = range(1, IMAGES + 1)
    truths: list[Record] = []
    results: list[Record] = []
    for image in images:
        own = [
            annotation(image, len(truths) + n + 1)
            for n in range(int(31 * draw() * draw()))
        ]
        truths += own
        results += [detection(image, own) for _ in range(DETECTIONS_PER_IMAGE)]
    instances = {
        "info": {},
        "images": [{"id": n, "width": 640, "height": 480} for n in images],
        "categories": [{"id": n + 1, "name": f"c{n + 1}"} for n in range(CATEGORIES)],
        "annotations": truths,
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "instances.json").write_text(json.dumps(instances))
    (folder / "results.json").write_text(json.dumps(results))


def peer(name: str, folder: Path) -> None:
    if name == "hotcoco":
        from hotcoco import COCO, COCOeval
    else:
        from pycocotools.coco import COCO
        from pycocotools.cocoeval import COCOeval

    with contextlib.redirect_stdout(sys.stderr):
        truth = COCO(str(folder / "instances.json"))
        evaluation = COCOeval(
            truth, truth.loadRes(str(folder / "results.json")), "bbox"
        )
        evaluation.evaluate()
        evaluation.accumulate()
        evaluation.summarize()
    figures = [round(float(figure), 12) for figure in evaluation.stats]
    print(json.dumps({"metrics": dict(zip(NAMES, figures, strict=True))}))


def compare() -> None:
    [item] = map(json.loads, sys.stdin)
    given, wanted = (
        json.loads(item[side])["metrics"] for side in ("prediction", "truth")
    )
    print(json.dumps({"score": max(abs(given[name] - wanted[name]) for name in NAMES)}))


if __name__ == "__main__":
    if sys.argv[1] == "compare":
        compare()
    elif sys.argv[1] == "make":
        make(Path(sys.argv[2]))
    else:
        peer(sys.argv[1], Path(sys.argv[2]))
