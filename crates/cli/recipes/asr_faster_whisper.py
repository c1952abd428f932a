"""Whisper through CTranslate2, decoding greedily. Arguments: the model's folder, the language."""

import sys

from faster_whisper import WhisperModel
from serve import Request, serve

folder, language = sys.argv[1:]
model = WhisperModel(folder, device="cpu", compute_type="int8", local_files_only=True)


def transcribe(request: Request) -> str:
    segments, _ = model.transcribe(
        request.samples(16_000),
        language=language,
        beam_size=1,
        temperature=0,
        without_timestamps=True,
        condition_on_previous_text=False,
    )
    return "".join(segment.text for segment in segments).strip()


serve(transcribe)
