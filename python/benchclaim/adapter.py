"""Lets `bench` time a Python function. It needs only the standard library.

`bench` gives this file to every `function_command` as the module `benchclaim`, so a
tool needs no package for it. Run as a program, it times an expression as timeit does:

    python3 -m benchclaim --setup CODE -- EXPRESSION
"""

from __future__ import annotations

import ast
import json
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from collections.abc import Set as AbstractSet
from itertools import repeat
from typing import Any

# A loop makes so many calls, and gives the result of the last.
Loop = Callable[[int], Any]
Fields = dict[str, Any]

# The methods by which arrays, frames and models give all that they hold. Their
# printed forms leave out the middle.
WHOLE_FORMS = ("to_dicts", "to_pylist", "tolist", "to_list", "to_dict", "model_dump")


def read_bytes(path: str) -> bytes:
    """The content of the file at `path`."""
    with open(path, "rb") as file:
        return file.read()


def serve(
    function: Callable[[Any], Any],
    load: Callable[[str], Any] = read_bytes,
    dump: Callable[[Any], Any] | None = None,
) -> None:
    """Answer `bench` until it has no more requests.

    For each clip, `load` gets the path of the input and makes the argument, untimed.
    `function` is then called with that argument many times, timed. `dump` turns the
    last result into what is scored, untimed. Bytes and text are taken as they are, and
    any other value as JSON.
    """

    def prepare(fields: Fields) -> Loop:
        argument = load(fields["input"])

        def loop(calls: int) -> Any:
            call, given, result = function, argument, None
            for _ in repeat(None, calls):
                result = call(given)
            return result

        return loop

    converse(prepare, dump)


def refuse_lazy(value: Any) -> None:
    """Refuse a result whose work would be done only after the clock has stopped."""
    kind = type(value)
    if (
        isinstance(value, Iterator)
        or hasattr(kind, "__await__")
        or hasattr(kind, "__anext__")
        or kind.__name__ in ("LazyFrame", "Future")
    ):
        raise TypeError(
            f"the result is a {kind.__name__}, whose work is yet to be done; "
            "finish it within the call, as list(...) does"
        )


def plain(value: Any) -> Any:
    """`value` as JSON can hold it, in an order that no hash seed decides."""
    if value is None or isinstance(value, (bool, int, float, str)):
        return value
    if isinstance(value, (bytes, bytearray)):
        return value.decode("latin-1")
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    if isinstance(value, AbstractSet):
        return sorted((plain(item) for item in value), key=repr)
    refuse_lazy(value)
    for name in WHOLE_FORMS:
        if callable(getattr(value, name, None)):
            # pandas gives a frame's rows, as polars and pyarrow do, only if asked.
            is_frame = name == "to_dict" and hasattr(value, "iloc")
            return plain(getattr(value, name)(*["records"][:is_frame]))
    if hasattr(value, "__dataclass_fields__"):
        return {
            name: plain(getattr(value, name)) for name in value.__dataclass_fields__
        }
    if re.search(r" at 0x[0-9a-fA-F]+|\.\.\.", repr(value)):
        raise TypeError(
            f"a {type(value).__name__} does not show all that it holds, so it cannot "
            "be compared; give text, bytes, numbers, lists or dicts"
        )
    return repr(value)


def encoded(value: Any) -> bytes:
    """The output that stands for `value`. None is no output."""
    if value is None:
        return b""
    if isinstance(value, (bytes, bytearray, memoryview)):
        return bytes(value)
    if not isinstance(value, str):
        value = json.dumps(plain(value), sort_keys=True, ensure_ascii=False)
    return str(value).encode("utf-8", "surrogatepass")


def converse(
    prepare: Callable[[Fields], Loop], dump: Callable[[Any], Any] | None
) -> None:
    """Speak the protocol for functions. `prepare` makes the loop for one clip."""
    # Whatever a library prints or reads, even from C, must stay out of the protocol.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout.flush()

    def send(message: Fields) -> None:
        replies.write(json.dumps(message).encode() + b"\n")
        replies.flush()

    send({"ready": True})
    loop: Loop | None = None
    result = None
    for line in requests:
        request = json.loads(line)
        reply = {"id": request["id"]}
        try:
            step = request.get("step")
            if step == "load":
                # The last clip's data is let go first, or two would count as memory.
                loop = result = None
                loop = prepare(request)
            elif step == "call" and loop:
                result = loop(request["calls"])
                reply["calls"] = request["calls"]
            elif step == "result":
                refuse_lazy(result)
                with open(request["output"], "wb") as file:
                    file.write(encoded(dump(result) if dump else result))
            else:
                reply["error"] = "this adapter is for a function_command"
        except Exception as error:  # noqa: BLE001 - one bad clip must not end the rest
            reply["error"] = f"{type(error).__name__}: {error}"
        send(reply)


def expression_loop(setup: str, code: str, fields: Fields) -> Loop:
    """Run `setup`, and give a loop around `code`, whose last statement is its result."""

    def filled(text: str) -> str:
        def value(slot: re.Match[str]) -> str:
            is_given = slot[1] in fields and slot[1] not in ("id", "output", "step")
            return str(fields[slot[1]]) if is_given else slot[0]

        return re.sub(r"\{([\w-]+)\}", value, text)

    if os.path.isdir(fields["input"]):
        os.chdir(fields["input"])
    names: dict[str, Any] = {"__name__": "__main__"}
    exec(compile(filled(setup), "<setup>", "exec"), names)  # noqa: S102 - the user's own
    body = ast.parse(filled(code).strip(), "<expression>").body
    if body and isinstance(body[-1], ast.Expr):
        body[-1] = ast.Assign([ast.Name("_result", ast.Store())], body[-1].value)
    shared = ", ".join(name for name in names if name.isidentifier())
    module: Any = ast.parse(
        "def _loop(_calls):\n"
        f" global {shared}\n"
        " _result = None\n"
        " for _turn in _repeat(None, _calls): pass\n"
        " return _result"
    )
    module.body[0].body[2].body[:0] = body
    del module.body[0].body[2].body[max(len(body), 1) :]
    names["_repeat"] = repeat
    exec(compile(ast.fix_missing_locations(module), "<expression>", "exec"), names)  # noqa: S102
    loop: Loop = names["_loop"]
    return loop


def main(arguments: list[str]) -> None:
    """Serve the expression of a command line."""
    setup = ""
    if arguments[:1] == ["--setup"] and len(arguments) > 2:
        _, setup, *arguments = arguments
    if len(arguments) != 2 or arguments[0] != "--":
        sys.exit("usage: python3 -m benchclaim [--setup CODE] -- EXPRESSION")
    converse(lambda fields: expression_loop(setup, arguments[1], fields), None)


if __name__ == "__main__":
    main(sys.argv[1:])
