"""Lets `bench` time a Python function. It needs only the standard library.

`bench` gives this file to every `function_command` as the module `benchclaim`, so a
tool needs no package for it. Run as a program, it times an expression as timeit does:

    python3 -m benchclaim --setup CODE -- EXPRESSION
"""

from __future__ import annotations

import ast
import gc
import json
import os
import re
import sys
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from collections.abc import Set as AbstractSet
from functools import lru_cache, partial
from itertools import repeat
from time import perf_counter_ns
from typing import Any

# A loop makes so many calls, and gives the result of the last.
Loop = Callable[[int], Any]
Fields = dict[str, Any]

# The methods by which arrays, frames and models give all that they hold. Their
# printed forms leave out the middle.
WHOLE_FORMS = ("to_dicts", "to_pylist", "tolist", "to_list", "to_dict", "model_dump")

# The modules whose values are printed with all that they hold.
SHOWN_WHOLE = ("datetime", "decimal", "fractions", "ipaddress", "pathlib", "uuid")

# `bench` itself sees a first call that is slower than this. It needs help with the rest.
QUICK_NS = 200_000
# A clip that takes longer than this to load is not loaded again for that.
QUICK_LOAD_NS = 20_000_000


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
        members = {str(key): plain(item) for key, item in value.items()}
        if len(members) < len(value):
            raise TypeError("two keys are spelt alike; give list(items()) in its place")
        return members
    if isinstance(value, (list, tuple, deque)):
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
    if isinstance(value, re.Match):
        return plain([value.span(), value.group(), value.groups()])
    if type(value).__module__.partition(".")[0] in SHOWN_WHOLE or isinstance(
        value, (complex, range)
    ):
        return repr(value)
    raise TypeError(
        f"a {type(value).__name__} may not show all that it holds, so it cannot be "
        "compared; give text, bytes, numbers, lists or dicts"
    )


def encoded(value: Any) -> bytes:
    """The output that stands for `value`. None is no output."""
    if value is None:
        return b""
    if isinstance(value, (bytes, bytearray, memoryview)):
        return bytes(value)
    if not isinstance(value, str):
        value = json.dumps(plain(value), sort_keys=True, ensure_ascii=False)
    return str(value).encode("utf-8", "surrogatepass")


def find_caches() -> list[Any]:
    """Every cache of functools in this process."""
    kind = type(lru_cache(len))
    return [it for it in gc.get_objects() if type(it) is kind]


def first_call_ns(
    loop: Loop, load: Callable[[], Loop] | None, caches: list[Any]
) -> int:
    """The time of a first call, if a second is far quicker even with warm code; or else 0.

    Before each try, the clip is loaded afresh if that can be done, and those of `caches`
    that the function uses are emptied. The best try counts.
    """
    hits = [cache.cache_info().hits for cache in caches]
    loop(1)
    used = [
        it for it, was in zip(caches, hits, strict=True) if it.cache_info().hits > was
    ]
    tries = []
    for _ in range(5):
        loop, times = load() if load else loop, []
        for cache in used:
            cache.cache_clear()
        for calls in (0, 0, 1, 1):
            began = perf_counter_ns()
            loop(calls)
            times.append(perf_counter_ns() - began)
        tries.append(times[1:])
    idle, first, second = (min(each) for each in zip(*tries, strict=True))
    is_slow = first - idle >= 5 * (second - idle) and first - second >= 1000
    return first - idle if is_slow else 0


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
    clip: Fields = {}
    # Finding the caches takes long in a large process, so it is done once.
    caches: list[Any] = []
    load_ns = call_ns = 0
    for line in requests:
        request = json.loads(line)
        reply = {"id": request["id"]}
        try:
            step, began = request.get("step"), perf_counter_ns()
            if step == "load":
                # The last clip's data is let go first, or two would count as memory.
                loop = result = None
                loop = prepare(request)
                clip, load_ns, call_ns = request, perf_counter_ns() - began, QUICK_NS
            elif step == "call" and loop:
                result = loop(request["calls"])
                reply["calls"] = request["calls"]
                if request["calls"] > 1:
                    call_ns = (perf_counter_ns() - began) // request["calls"]
            elif step == "result":
                refuse_lazy(result)
                with open(request["output"], "wb") as file:
                    file.write(encoded(dump(result) if dump else result))
                if call_ns < QUICK_NS and loop:
                    caches = caches or find_caches()
                    again = partial(prepare, clip) if load_ns < QUICK_LOAD_NS else None
                    reply["first_call_ns"] = first_call_ns(loop, again, caches)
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
