"""COCO's caption scorers as an outside scorer: CIDEr, BLEU and ROUGE-L. Needs Java."""

import contextlib
import json
import sys

from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.rouge.rouge import Rouge
from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer


def tokenized(texts: dict[str, list[str]]) -> dict[str, list[str]]:
    # The tokenizer pairs captions with pictures by line, so a line break would shift the rest.
    captions = {
        picture: [{"caption": " ".join(text.split())} for text in own]
        for picture, own in texts.items()
    }
    tokens: dict[str, list[str]] = PTBTokenizer().tokenize(captions)
    if [len(own) for own in tokens.values()] != [len(own) for own in texts.values()]:
        sys.exit("the tokenizer lost captions; check that `java` runs")
    return tokens


items = [json.loads(line) for line in sys.stdin]
with contextlib.redirect_stdout(sys.stderr):
    truth = tokenized({item["id"]: item["answers"] for item in items})
    predictions = tokenized({item["id"]: [item["prediction"]] for item in items})
    bleu, _ = Bleu(4).compute_score(truth, predictions)
    rouge, rouge_items = Rouge().compute_score(truth, predictions)
    cider, cider_items = Cider().compute_score(truth, predictions)

metrics = {f"BLEU-{n}": value for n, value in enumerate(bleu, 1)}
metrics |= {"ROUGE-L": rouge, "CIDEr": cider}
reply: dict[str, object] = {"metrics": metrics, "count": len(predictions)}
# BLEU is not a mean over pictures, so it has no items to give.
per_picture = {"CIDEr": cider_items, "ROUGE-L": rouge_items}.get(sys.argv[1])
if per_picture is not None:
    reply["items"] = dict(zip(truth, per_picture.tolist(), strict=True))
print(json.dumps(reply))
