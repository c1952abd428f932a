"""A small diarizer: WebRTC's voice detector, Resemblyzer's embeddings, and average-link clustering.

Arguments: the encoder's weights, and the cosine distance within which two voices are one.
It gives one speaker at a time, so it misses overlapped speech.
"""

import sys
from itertools import groupby

import numpy as np
import webrtcvad
from resemblyzer import VoiceEncoder, normalize_volume
from scipy.cluster.hierarchy import fcluster, linkage
from serve import Request, serve

RATE = 16_000
FRAME = 480
SMOOTHING = 15

weights, distance = sys.argv[1:]
encoder = VoiceEncoder("cpu", verbose=False, weights_fpath=weights)


def voiced_frames(samples: np.ndarray) -> np.ndarray:
    detector = webrtcvad.Vad(2)
    pcm = (samples * 32768).clip(-32768, 32767).astype("<i2")
    frames = pcm[: len(pcm) // FRAME * FRAME].reshape(-1, FRAME)
    votes = [detector.is_speech(frame.tobytes(), RATE) for frame in frames]
    return np.convolve(votes, np.ones(SMOOTHING), "same") > SMOOTHING / 2


def diarize(request: Request) -> str:
    samples = request.samples(RATE)
    if len(samples) < FRAME * SMOOTHING or not samples.any():
        return ""
    samples = normalize_volume(samples, -30, increase_only=True)
    voiced = voiced_frames(samples)
    _, voices, windows = encoder.embed_utterance(samples, return_partials=True, rate=2)
    centres = np.array(
        [(window.start + window.stop) // 2 // FRAME for window in windows]
    )
    spoken = voiced[centres.clip(max=len(voiced) - 1)]
    speakers = np.ones(len(voiced), dtype=int)
    if spoken.sum() > 1:
        clusters = fcluster(
            linkage(voices[spoken], "average", "cosine"), float(distance), "distance"
        )
        borders = (centres[spoken][:-1] + centres[spoken][1:]) / 2
        speakers = clusters[np.searchsorted(borders, np.arange(len(voiced)))]

    turns, start = [], 0.0
    for speaker, run in groupby(speakers * voiced):
        length = len(list(run)) * FRAME / RATE
        if speaker:
            turns.append(
                f"SPEAKER clip 1 {start:.2f} {length:.2f} <NA> <NA> s{speaker} <NA> <NA>\n"
            )
        start += length
    return "".join(turns)


serve(diarize)
