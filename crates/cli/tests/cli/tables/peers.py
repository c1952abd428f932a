"""peers.py TASK DATA: writes cases into this folder, and prints the flags and the peer's figures of each."""

import itertools
import json
import random
import sys
from collections import defaultdict
from pathlib import Path

numbers = itertools.count()
rng = random.Random(7)


def case(truths, predictions, metrics, flags=""):
    name = f"{next(numbers)}.jsonl"
    rows = (
        {"truth": t, "prediction": p} for t, p in zip(truths, predictions, strict=True)
    )
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))
    flags = f"--truth {name} --predictions {name} {flags}"
    print(json.dumps({"flags": flags, "metrics": metrics}))


def classify(_):
    from sklearn import datasets, metrics, naive_bayes, tree

    def labels(truths, said):
        known = sorted(set(truths))
        each = metrics.f1_score(
            truths, said, labels=known, average=None, zero_division=0
        )
        figures = {f"f1.{label}": f1 for label, f1 in zip(known, each)}
        figures["accuracy"] = metrics.accuracy_score(truths, said)
        for mean in ["macro", "weighted"]:
            figures[f"{mean}_f1"] = metrics.f1_score(
                truths, said, average=mean, zero_division=0
            )
        case(truths, said, figures)

    for load in [datasets.load_digits, datasets.load_breast_cancer, datasets.load_wine]:
        x, y = load(return_X_y=True)
        for model in [
            naive_bayes.GaussianNB(),
            tree.DecisionTreeClassifier(max_depth=2, random_state=0),
        ]:
            labels(
                y[1::2].tolist(), model.fit(x[::2], y[::2]).predict(x[1::2]).tolist()
            )
    labels(["a"], ["a"])
    labels(["a", "b"], ["b", "a"])
    labels(["a", "a", "b"], ["", "A", "c"])
    labels([-1, 1, 10**6], [1, 1, 10**6])
    for _ in range(30):
        count, kinds = rng.randint(1, 200), rng.randint(1, 60)
        truths = [f"é {rng.randrange(kinds)}" for _ in range(count)]
        labels(
            truths, [rng.choice([it, f"é {rng.randrange(kinds + 5)}"]) for it in truths]
        )


def translate(data):
    from sacrebleu.metrics import BLEU, CHRF

    def texts(references, said, tokenize="13a", lowercase=False):
        streams = list(itertools.zip_longest(*references))
        bleu = BLEU(tokenize=tokenize, lowercase=lowercase, force=True).corpus_score(
            said, streams
        )
        chrf = CHRF(lowercase=lowercase).corpus_score(said, streams)
        figures = {"bleu": bleu.score, "chrf": chrf.score, "brevity_penalty": bleu.bp}
        figures |= {"words": bleu.sys_len, "reference_words": bleu.ref_len}
        case(
            references,
            said,
            figures,
            f"--option tokenize={tokenize} --option lowercase={json.dumps(lowercase)}",
        )

    def keyed(name):
        lines = (data / "asr/pairs" / name).read_text().splitlines()
        return dict(line.partition("\t")[::2] for line in lines)

    truth, heard = keyed("test-other.ref.tsv"), keyed("test-other.hyp.rnnt.tsv")
    ids = list(truth)[:1000]
    texts([[truth[id]] for id in ids], [heard[id] for id in ids], lowercase=True)
    captions = defaultdict(list)
    for it in json.loads((data / "vlm/captions.json").read_text())["annotations"]:
        captions[it["image_id"]].append(it["caption"])
    call = [
        (data / f"asr/earnings21/4386541.{side}.txt").read_text()
        for side in ["ref", "hyp.google"]
    ]
    pieces = [
        *"aab  ..,,--19'\"&<>$(/_\n\t",
        "&amp;",
        "&quot;",
        "lt;",
        "<skipped>",
        "-\n",
        "3.5",
        "1,000",
    ]
    pieces += [
        *"ÉΣİß狗人。，“—€½٣😀\u2003\xa0\x1c\x85\u200b\u0301\u2fe0\u4db6\U00020000"
    ]

    def noise():
        return rng.choices(pieces, k=rng.choice([0, 1, 3, 8, 30]))

    def like(text):
        return "".join(rng.choice(pieces) if rng.random() < 0.15 else it for it in text)

    for tokenize in ["13a", "intl", "zh", "char", "none"]:
        texts(
            [it[1:] for it in captions.values()],
            [it[0] for it in captions.values()],
            tokenize,
        )
        texts([[call[0]]], [call[1]], tokenize)
        for count in [1] * 12 + [3] * 4 + [400] * 2:
            sources = [noise() for _ in range(count)]
            references = [
                [like(it) for _ in range(rng.randint(1, 3))] for it in sources
            ]
            texts(
                references, [like(it) for it in sources], tokenize, rng.random() < 0.5
            )
    for reference, said in [
        ("", ""),
        ("a", ""),
        ("", "a"),
        ("a b c", "a b c"),
        ("a b c d", "d c b a"),
        ("a b c d", "a a a a a"),
    ]:
        texts([[reference]], [said])


{"classify": classify, "translate": translate}[sys.argv[1]](Path(sys.argv[2]))
