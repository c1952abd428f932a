"""The inputs of the growth benchmark, from a fixed seed. Both commands write in the current folder.

files SCALE    corpora, truths and predictions, at SCALE times the usual size
ledgers SCALE  long ledgers, from the real lines in seeds.jsonl, replay.json and challenge.json
"""

import hashlib
import json
import random
import sys
from collections.abc import Iterable, Iterator
from itertools import count, cycle, islice
from pathlib import Path
from typing import Any

Json = dict[str, Any]
rng = random.Random(1)
WORDS = [
    *("".join(rng.choices("etaoinshrdlu", k=rng.randint(2, 8))) for _ in range(2000)),
    *["twenty", "one", "hundred", "dollars", "Mr.", "won't", "colour,", "3.5%"] * 20,
]


def write(name: str, lines: Iterable[str]) -> None:
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text("".join(f"{line}\n" for line in lines))


def text(words: int) -> str:
    return " ".join(rng.choices(WORDS, k=words))


def misread(truth: str) -> str:
    """One word in ten is another, is left out or has another after it."""
    return " ".join(
        rng.choice([text(1), "", f"{word} {text(1)}"]) if rng.random() < 0.1 else word
        for word in truth.split()
    )


def transcripts(folder: str, clips: int, words: int) -> None:
    truths = {f"c{n}": text(words) for n in range(clips)}
    write(f"{folder}/truth.tsv", (f"{id}\t{said}" for id, said in truths.items()))
    guesses = (f"{id}\t{misread(said)}" for id, said in truths.items())
    write(f"{folder}/guess.tsv", guesses)


def meetings(folder: str, clips: int, turns: int) -> None:
    for side in ("truth", "guess"):
        rows = (
            f"SPEAKER m{n} 1 {3 * turn + rng.random():.2f} {4 * rng.random():.2f}"
            f" <NA> <NA> {side}{rng.randrange(5)} <NA> <NA>"
            for n in range(clips)
            for turn in range(turns)
        )
        write(f"{folder}/{side}.rttm", rows)


def pictures(folder: str, clips: int, boxes: int) -> None:
    """Each true box is detected twice, a little off."""
    truths: list[Json] = [
        {
            "id": n + 1,
            "image_id": n // boxes,
            "category_id": rng.randrange(10),
            "bbox": [rng.randrange(4000), rng.randrange(4000), 40, 50],
            "area": 2000,
        }
        for n in range(clips * boxes)
    ]
    guesses = [
        {
            "image_id": truth["image_id"],
            "category_id": truth["category_id"],
            "bbox": [side + rng.randrange(9) for side in truth["bbox"]],
            "score": round(rng.random(), 4),
        }
        for truth in truths * 2
    ]
    instances = {
        "images": [{"id": n} for n in range(clips)],
        "categories": [{"id": n, "name": f"c{n}"} for n in range(10)],
        "annotations": truths,
    }
    write(f"{folder}/truth.json", [json.dumps(instances)])
    write(f"{folder}/guess.json", [json.dumps(guesses)])


def questions(folder: str, clips: int, words: int) -> None:
    answers = {f"q{n}": text(3) for n in range(clips)}
    items = (
        {"id": id, "image": "a.jpg", "prompt": "What?", "answers": [answer]}
        for id, answer in answers.items()
    )
    replies = (
        {"id": id, "text": f"{misread(answer)} {text(words)}"}
        for id, answer in answers.items()
    )
    write(f"{folder}/truth.jsonl", map(json.dumps, items))
    write(f"{folder}/guess.jsonl", map(json.dumps, replies))


def problems(folder: str, clips: int, paragraphs: int) -> None:
    """HumanEval's form. A reply has `paragraphs` of prose and snippets before its code."""
    tasks = (
        {
            "task_id": f"p/{n}",
            "prompt": "def add(x):\n",
            "entry_point": "add",
            "canonical_solution": f"    return x + {n}\n",
            "test": f"def check(f):\n    assert f(1) == {n + 1}\n",
        }
        for n in range(clips)
    )
    prose = "".join(f"{text(20)}\n```\nadd({n})\n```\n" for n in range(paragraphs))
    replies = (
        {
            "task_id": f"p/{n}",
            "completion": f"{prose}```python\ndef add(x):\n    return x + {n}\n```",
        }
        for n in range(clips)
    )
    write(f"{folder}/truth.jsonl", map(json.dumps, tasks))
    write(f"{folder}/guess.jsonl", map(json.dumps, replies))


def programs(folder: str, clips: int, contracts: int) -> None:
    """Rholang programs with a misspelt keyword in one contract of every 50."""
    for n in range(clips):
        names = [f"{rng.choice(WORDS[:2000])}{n}x{k}" for k in range(contracts)]
        for file, slip in (
            (f"truth/{n}.expected", "contract"),
            (f"truth/{n}.rho", "contrcat"),
            (f"guess/{n}.rho", "contrcat"),
        ):
            parts = (
                f"new {name} in {{\n  {'contract' if k % 50 else slip} {name}(@n, ret)"
                f" = {{ ret!(n + {k}) }} |\n  new ack in"
                f" {{ {name}!({k}, *ack) | for (@sum <- ack) {{ Nil }} }}\n}}"
                for k, name in enumerate(names)
            )
            write(f"{folder}/{file}", [" |\n".join(parts)])


def clips(folder: str, number: int, words: int) -> None:
    """For the task `output`. `bench reference identity` gives each truth."""
    for n in range(number):
        said = f"{n} {text(rng.randint(words, 4 * words))}"
        write(f"{folder}/class{n % 5}/{n}.txt", [said])
        truth = canonical({"candidates": [f"{said}\n"]})
        write(f"{folder}/class{n % 5}/{n}.expected", [truth])


def outputs(rows: int) -> None:
    """For each mode of comparison, two outputs that are equal by it and differ in their bytes."""
    lines = [text(10) for _ in range(rows)]
    write("outputs/one.lines", lines)
    write("outputs/other.lines", reversed(lines))
    vectors = [[rng.randrange(1, 999) / 8 for _ in range(8)] for _ in range(rows // 2)]
    for name, comma in (("one", ","), ("other", ", ")):
        spelt = [json.dumps(vector, separators=(comma, ":")) for vector in vectors]
        for mode in ("json", "numbers", "cosine"):
            write(f"outputs/{name}.{mode}", spelt)


def tables(rows: int) -> None:
    """The number of labels grows with the number of rows."""
    cells = [(text(10), f"label{rng.randrange(rows // 100)}") for _ in range(rows)]
    write("formats/rows.csv", ["text,label", *(f'"{a}",{b}' for a, b in cells)])
    write("formats/rows.jsonl", (json.dumps({"text": a, "label": b}) for a, b in cells))
    requests = ({"path": f"/{b}", "method": "POST", "body": a} for a, b in cells)
    write("formats/requests.jsonl", map(json.dumps, requests))
    for side in ("truth", "guess"):
        labels = (f"c{n}\tlabel{rng.randrange(rows // 10)}" for n in range(rows * 2))
        write(f"items/classify/{side}.tsv", labels)


def timed_words(lines: int) -> None:
    """One recording as subtitles and in sclite's formats, and its words as one page."""
    said = list(enumerate(rng.choices(WORDS[:2000], k=5) for _ in range(lines)))
    times = "00:00:00,000 --> 00:00:01,000"
    cues = (f"{n + 1}\n{times}\n<i>{' '.join(words)}</i>\n" for n, words in said)
    write("formats/said.srt", cues)
    segments = (
        f"call A ann {n} {n + 1} {{ um / @ }} {' '.join(words)}" for n, words in said
    )
    write("formats/said.stm", segments)
    each = (
        f"call A {n + place / 5:.1f} 0.1 {word}"
        for n, words in said
        for place, word in enumerate(words)
    )
    write("formats/said.ctm", each)
    order = (f'<RegionRefIndexed index="{n}" regionRef="r{n}"/>' for n, _ in said)
    regions = (
        f'<TextRegion id="r{n}"><TextEquiv><Unicode>{words[0]}</Unicode></TextEquiv></TextRegion>'
        for n, words in said
    )
    start = ["<PcGts><Page><ReadingOrder><OrderedGroup>", *order]
    middle = ["</OrderedGroup></ReadingOrder>", *regions]
    write("formats/page.xml", [*start, *middle, "</Page></PcGts>"])


def yolo_labels(folder: str, pictures: int) -> None:
    """Of each picture only the header is read, so it has no more than that."""
    header = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\2\0\0\0\2\0\x08" + bytes(8)
    Path(f"{folder}/truth/images").mkdir(parents=True)
    for n in range(pictures):
        Path(f"{folder}/truth/images/p{n}.png").write_bytes(header)
        boxes = [
            f"{k % 5} {rng.uniform(0.1, 0.9):.3f} {rng.uniform(0.1, 0.9):.3f} 0.1 0.1"
            for k in range(20)
        ]
        write(f"{folder}/truth/labels/p{n}.txt", boxes)
        write(f"{folder}/guess/p{n}.txt", (f"{b} {rng.random():.3f}" for b in boxes))


def grey_picture(name: str, rows: int) -> None:
    Path(name).parent.mkdir(parents=True)
    Path(name).write_bytes(b"P5\n500 %d\n255\n" % rows + rng.randbytes(500 * rows))


def files(scale: int) -> None:
    clips("project/few", 5, 10)
    clips("project/many", 200 * scale, 10)
    clips("project/long", 1, 30_000 * scale)
    clips("corpus", 1000 * scale, 10)
    transcripts("items/asr", 3000 * scale, 20)
    transcripts("length/asr", 1, 2000 * scale)
    transcripts("items/ocr", 100 * scale, 300)
    transcripts("length/ocr", 1, 2000 * scale)
    meetings("items/diarize", 100 * scale, 200)
    meetings("length/diarize", 1, 20_000 * scale)
    pictures("items/detect", 1000 * scale, 10)
    pictures("length/detect", 1, 10_000 * scale)
    questions("items/vlm", 3000 * scale, 0)
    questions("length/vlm", 1, 100_000 * scale)
    problems("items/codegen", 3 * scale, 0)
    problems("length/codegen", 1, 2000 * scale)
    programs("items/repair", 50 * scale, 10)
    programs("length/repair", 1, 1000 * scale)
    write("items/lines.txt", (text(20) for _ in range(10_000 * scale)))
    write("length/lines.txt", [text(200_000 * scale)])
    clips("tree", 25 * scale, 10)
    outputs(5000 * scale)
    tables(2000 * scale)
    timed_words(3000 * scale)
    transcripts("items/translate", 1000 * scale, 20)
    transcripts("length/translate", 1, 10_000 * scale)
    yolo_labels("formats/detect", 100 * scale)
    grey_picture("formats/pictures/noise.pgm", 200 * scale)
    write("formats/answers/sum.txt", [f"{text(100_000 * scale)} 7"])
    write("formats/answers/sum.expected", ["7"])


def canonical(body: Json) -> str:
    return json.dumps(body, sort_keys=True, separators=(",", ":"), ensure_ascii=False)


class Chain:
    """Seals bodies, each after the one before. They are text, so that numbers keep their form."""

    def __init__(self) -> None:
        self.ids: list[str] = []

    def seal(self, body: str) -> str:
        before, rest = body.split('"parents":[', 1)
        parents = "".join(f'"{id}"' for id in self.ids[-1:])
        body = f'{before}"parents":[{parents}{rest[rest.index("]") :]}'
        self.ids.append(f"sha256:{hashlib.sha256(body.encode()).hexdigest()}")
        return f'{{"body":{body},"id":"{self.ids[-1]}","sigs":[]}}'

    def remark(self, kind: str, **more: str) -> str:
        head = {"v": 1, "kind": kind, "parents": [], "time": "2026-01-01T00:00:00Z"}
        return self.seal(canonical({**head, **more}))


def bodies(name: str) -> list[str]:
    lines = Path(name).read_text().splitlines()
    return [line[len('{"body":') : line.rindex(',"id":"sha256:')] for line in lines]


def history(chain: Chain) -> Iterator[str]:
    """Mostly attempts at one claim. Of 50 lines, 5 are replays, 1 is on a corpus of its own, 1 retracts and 1 attests."""
    claims, [replay] = cycle(bodies("seeds.jsonl")), bodies("replay.json")
    digest = json.loads(replay)["plan"]["corpus"]["digest"]
    for n in count():
        if n % 50 == 48:
            yield chain.remark("retract", target=chain.ids[-1], why="a trial")
        elif n % 50 == 49:
            yield chain.remark("attest", target=chain.ids[-3])
        elif n % 50 == 25:
            other = next(claims).replace('"name":"few"', f'"name":"few-{n}"')
            yield chain.seal(other.replace(digest, f"{n:064x}"))
        else:
            yield chain.seal(replay if n % 10 == 1 else next(claims))


def ledgers(scale: int) -> None:
    chain = Chain()
    lines = list(islice(history(chain), 1000 * scale))
    write("long.jsonl", lines)
    write("half.jsonl", lines[: len(lines) // 2])
    write("claims.ids", chain.ids[::50])
    # Copies that still match their evidence files.
    copies = islice(cycle(bodies("seeds.jsonl")), 100 * scale)
    write("deep.jsonl", map(Chain().seal, copies))
    write("challenges.jsonl", map(Chain().seal, bodies("challenge.json") * 20 * scale))


if __name__ == "__main__":
    {"files": files, "ledgers": ledgers}[sys.argv[1]](int(sys.argv[2]))
