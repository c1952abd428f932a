"""Whisper through transformers, decoding greedily. Arguments: the model's folder, the language."""

import sys

from serve import Request, serve
from transformers import WhisperForConditionalGeneration, WhisperProcessor

RATE = 16_000

folder, language = sys.argv[1:]
processor = WhisperProcessor.from_pretrained(folder, local_files_only=True)
model = WhisperForConditionalGeneration.from_pretrained(folder, local_files_only=True)


def transcribe(request: Request) -> str:
    samples = request.samples(RATE)
    # By default all that follows Whisper's window of 30 s would be cut off.
    long = len(samples) > 30 * RATE
    features = processor(
        samples,
        sampling_rate=RATE,
        return_tensors="pt",
        return_attention_mask=True,
        truncation=not long,
        padding="longest" if long else "max_length",
    )
    tokens = model.generate(
        **features,
        language=language,
        task="transcribe",
        num_beams=1,
        return_timestamps=long,
    )
    return str(processor.batch_decode(tokens, skip_special_tokens=True)[0]).strip()


serve(transcribe)
