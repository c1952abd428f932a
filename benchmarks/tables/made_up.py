"""inputs.py sentences|rows COUNT FOLDER: writes the same made-up text on every machine.

Words follow Zipf's law, and sentences have the length, punctuation and figures of news.
"""

import csv
import random
import sys
from pathlib import Path

draw = random.Random(7).random
SYLLABLES = [a + b for a in "bdfghklmnrstvz" for b in ["a", "e", "i", "o", "u", "é"]]


def spelt(rank: int) -> str:
    rest, last = divmod(rank, len(SYLLABLES))
    return (spelt(rest) if rest else "") + SYLLABLES[last]


WORDS = [spelt(rank * 7) for rank in range(50_000)]


def word() -> str:
    kind = draw()
    if kind < 0.02:
        return f"{draw() * 100:.1f}"
    own = WORDS[int(len(WORDS) ** draw()) - 1]
    return own + "," if kind < 0.08 else f'"{own}"' if kind < 0.09 else own


def words() -> list[str]:
    return [word() for _ in range(5 + int(draw() * 33))]


def sentences(count: int, folder: Path) -> None:
    truths = [words() for _ in range(count)]
    said = [
        [it if draw() < 0.7 else word() for it in own if draw() < 0.97]
        for own in truths
    ]
    for name, lines in [("truth.txt", truths), ("said.txt", said)]:
        text = "".join(" ".join(line).capitalize() + ".\n" for line in lines)
        (folder / name).write_text(text, encoding="utf-8")


def rows(count: int, folder: Path) -> None:
    texts = [" ".join(words()) for _ in range(10_007)]
    with open(folder / "rows.csv", "w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["id", "text", "label", "author", "topic"])
        for n in range(count):
            text = f"{n} {texts[n % len(texts)]}"
            table.writerow([f"r{n}", text, n % 5, f"u{n // 20}", WORDS[n % 7]])


if __name__ == "__main__":
    write = {"sentences": sentences, "rows": rows}[sys.argv[1]]
    folder = Path(sys.argv[3])
    folder.mkdir(parents=True, exist_ok=True)
    write(int(sys.argv[2]), folder)
