"""The peers of the speech scorers, each as its own documentation uses it.

Usage: peers.py PEER FILE...  A rate is printed as `bench score --json` has it, cut to six places.
"""

import sys
import warnings
from collections import defaultdict
from pathlib import Path


def show(name: str, rate: float) -> None:
    print(f'"{name}":{str(rate)[:8]}')


def run_jiwer(truth: str, predictions: str) -> None:
    import jiwer

    def read(path: str) -> dict[str, str]:
        return dict(line.split("\t", 1) for line in Path(path).read_text().splitlines())

    expected, heard = read(truth), read(predictions)
    show("wer", jiwer.wer(list(expected.values()), [heard[key] for key in expected]))


def run_whisper(text: str) -> None:
    # The package's own start-up loads torch, which the normaliser does not need.
    from importlib.metadata import distribution

    sys.path.insert(0, str(distribution("openai-whisper").locate_file("whisper")))
    from normalizers import EnglishTextNormalizer

    normalize = EnglishTextNormalizer()
    for line in Path(text).read_text().splitlines():
        print(normalize(line))


def run_spyder(truth: str, predictions: str) -> None:
    import spyder

    def read(path: str) -> dict[str, list[tuple[str, float, float]]]:
        turns = defaultdict(list)
        for fields in map(str.split, Path(path).read_text().splitlines()):
            start = float(fields[3])
            turns[fields[1]].append((fields[7], start, start + float(fields[4])))
        return turns

    show("der", spyder.DER(read(truth), read(predictions))["Overall"].der)


def run_pyannote(truth: str, predictions: str) -> None:
    from pyannote.database.util import load_rttm
    from pyannote.metrics.diarization import DiarizationErrorRate

    warnings.simplefilter("ignore")
    metric, system = DiarizationErrorRate(), load_rttm(predictions)
    for recording, turns in load_rttm(truth).items():
        metric(turns, system[recording])
    show("der", abs(metric))


if __name__ == "__main__":
    globals()[f"run_{sys.argv[1]}"](*sys.argv[2:])
