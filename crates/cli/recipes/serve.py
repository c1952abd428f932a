"""The serve loop that adapters share.

An adapter loads its model and then calls `serve(answer)`. Run as a script, this prints the
versions of the packages that it is given, for a tool's `version_command`.
"""

import json
import os
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass
class Request:
    """One clip. `fields` also holds what the task adds, such as `text` or `prompt`."""

    input: str
    output: str
    fields: dict[str, Any]
    send: Callable[[dict[str, Any]], None]

    def first_audio(self) -> None:
        """Say that the first samples are ready, so that the harness can time that."""
        self.send({"id": self.fields["id"], "event": "first_audio"})

    def samples(self, rate: int) -> Any:
        """The input as one channel of 32-bit floats. Needs `soundfile`, and `soxr` to resample."""
        import soundfile

        channels, own_rate = soundfile.read(self.input, dtype="float32", always_2d=True)
        mono = channels.mean(axis=1)
        if own_rate == rate:
            return mono
        import soxr

        return soxr.resample(mono, own_rate, rate)


def serve(answer: Callable[[Request], object]) -> None:
    """Answer requests until standard input ends.

    `answer` returns text, any other JSON value, or None once it has written `request.output`.
    """
    # Whatever a library prints, even from C, must stay out of the replies.
    replies = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)

    def send(message: dict[str, Any]) -> None:
        print(json.dumps(message, allow_nan=False), file=replies, flush=True)

    send({"ready": True})
    for line in sys.stdin:
        fields = json.loads(line)
        try:
            text = answer(Request(fields["input"], fields["output"], fields, send))
            send(
                {"id": fields["id"]}
                if text is None
                else {"id": fields["id"], "text": text}
            )
        except Exception as error:  # noqa: BLE001 - one bad clip must not end the rest
            traceback.print_exc()
            send({"id": fields["id"], "error": f"{type(error).__name__}: {error}"})


if __name__ == "__main__":
    from importlib.metadata import version

    print(", ".join(f"{name} {version(name)}" for name in sys.argv[1:]))
