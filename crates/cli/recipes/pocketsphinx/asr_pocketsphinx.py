"""PocketSphinx. Argument: the folder of its US English model."""

import sys

from pocketsphinx import Decoder
from serve import Request, serve

(folder,) = sys.argv[1:]
decoder = Decoder(
    hmm=f"{folder}/en-us",
    lm=f"{folder}/en-us.lm.bin",
    dict=f"{folder}/cmudict-en-us.dict",
)


def transcribe(request: Request) -> str:
    pcm = (request.samples(16_000) * 32768).clip(-32768, 32767).astype("<i2")
    # Otherwise what it has learned of one clip's channel would change its answer to the next.
    decoder.reinit_feat()
    decoder.start_utt()
    decoder.process_raw(pcm.tobytes(), full_utt=True)
    decoder.end_utt()
    best = decoder.hyp()
    return best.hypstr if best else ""


serve(transcribe)
