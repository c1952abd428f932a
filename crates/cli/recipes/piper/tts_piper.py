"""Piper, which speaks a sentence at a time. Arguments: the voice's ONNX file, the threads to use."""

import json
import sys
import wave
from pathlib import Path

import onnxruntime
from piper import PiperConfig, PiperVoice
from serve import Request, serve

model, threads = sys.argv[1:]
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = int(threads)
voice = PiperVoice(
    config=PiperConfig.from_dict(json.loads(Path(f"{model}.json").read_bytes())),
    session=onnxruntime.InferenceSession(
        model, options, providers=["CPUExecutionProvider"]
    ),
)


def speak(request: Request) -> None:
    with wave.open(request.output, "wb") as out:
        out.setparams((1, 2, voice.config.sample_rate, 0, "NONE", ""))
        for index, chunk in enumerate(voice.synthesize(request.fields["text"])):
            out.writeframes(chunk.audio_int16_bytes)
            if index == 0:
                request.first_audio()


serve(speak)
