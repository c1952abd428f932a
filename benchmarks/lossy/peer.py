"""peer.py PICTURE...: prints WebP's BD-rate against JPEG with no help from bench.

The codecs run as bench.toml says. Pillow reads the pictures, and the package bjontegaard compares the curves.
"""

import json
import math
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import Any

import bjontegaard
from PIL import Image, ImageChops

# The pixels, the bits and the summed squared error of one picture at one setting.
Counts = tuple[int, int, float]


def run(command: list[str], source: Path, target: Path, setting: object) -> None:
    words = [
        word.format(input=source, output=target, setting=setting) for word in command
    ]
    printed = subprocess.run(words, check=True, stdout=subprocess.PIPE).stdout
    if "{output}" not in command:
        target.write_bytes(printed)


def count(tool: dict[str, Any], picture: str, setting: object) -> Counts:
    with tempfile.TemporaryDirectory() as folder:
        plain, encoded, decoded = (
            Path(folder, name) for name in ("plain.pnm", "encoded", "decoded")
        )
        original = Image.open(picture)
        original.save(plain, "PPM")
        run(tool["command"], plain, encoded, setting)
        run(tool["decode_command"], encoded, decoded, setting)
        gaps = ImageChops.difference(
            original.convert("RGB"), Image.open(decoded).convert("RGB")
        )
        error = (
            sum(
                times * (index % 256) ** 2
                for index, times in enumerate(gaps.histogram())
            )
            / 3
        )
        return original.width * original.height, 8 * encoded.stat().st_size, error


def curve(pictures: list[list[Counts]]) -> tuple[list[float], list[float]]:
    sums = [
        [sum(column) for column in zip(*rung, strict=True)]
        for rung in zip(*pictures, strict=True)
    ]
    rates = [bits / pixels for pixels, bits, _ in sums]
    return rates, [
        10 * math.log10(255**2 * pixels / error) for pixels, _, error in sums
    ]


def bd_rate(anchor: list[list[Counts]], own: list[list[Counts]]) -> float:
    return (
        float(
            bjontegaard.bd_rate(
                *curve(anchor), *curve(own), method="pchip", min_overlap=0
            )
        )
        / 100
    )


def main() -> None:
    config = tomllib.loads(
        Path(__file__).with_name("bench.toml").read_text(encoding="utf-8")
    )
    jpeg, webp = (
        [
            [count(tool, picture, setting) for setting in tool["ladder"]]
            for picture in sys.argv[1:]
        ]
        for tool in (config["reference"][0], config["engine"][0])
    )
    each = [bd_rate([anchor], [own]) for anchor, own in zip(jpeg, webp, strict=True)]
    print(
        json.dumps(
            {"bd_rate": bd_rate(jpeg, webp), "clip_bd_rate": sum(each) / len(each)}
        )
    )


if __name__ == "__main__":
    main()
