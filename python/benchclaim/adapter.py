"""Lets `bench` time a Python function. It needs only the standard library.

`bench` gives this file to every `function_command` as the module `benchclaim`, so a
tool needs no package for it. Run as a program, it times an expression as timeit does:

    python3 -m benchclaim --setup CODE -- EXPRESSION
"""

from __future__ import annotations

import ast
import builtins
import gc
import json
import operator
import os
import re
import sys
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from collections.abc import Set as AbstractSet
from functools import lru_cache, partial
from itertools import repeat
from time import perf_counter_ns
from types import CellType, FunctionType
from typing import Any

# A loop makes so many calls, and gives the result of the last.
Loop = Callable[[int], Any]
Fields = dict[str, Any]
# The size and the members of a container at one moment.
Contents = tuple[int, list[Any]]

# The methods by which arrays, frames and models give all that they hold. Their
# printed forms leave out the middle.
WHOLE_FORMS = ("to_dicts", "to_pylist", "tolist", "to_list", "to_dict", "model_dump")

# The modules whose values are printed with all that they hold.
SHOWN_WHOLE = ("datetime", "decimal", "fractions", "ipaddress", "pathlib", "uuid")

# `bench` itself sees a first call that is slower than this. It needs help with the rest.
QUICK_NS = 200_000
# A clip that takes longer than this to load is not loaded again for that.
QUICK_LOAD_NS = 20_000_000
# A larger container is data, and no cache is looked for among its members.
MOST_MEMBERS = 200
# Of a larger one only the size is watched, since a copy would count as memory.
MOST_COMPARED = 5000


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


def has_labels(value: Any) -> bool:
    """Whether `value` is of pandas, and its index holds more than the numbers of rows."""
    if not hasattr(value, "iloc"):
        return False
    index = value.index
    is_count = value.ndim == 1 and value.name in ("count", "proportion")
    is_plain_range = type(index).__name__ == "RangeIndex" and index.name is None
    return not is_plain_range and (
        is_count or index.name is not None or index.dtype.kind not in "iu"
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
    if has_labels(value):
        rows = plain(value.reset_index(drop=True))
        if value.ndim == 1:
            return [list(pair) for pair in zip(plain(value.index), rows, strict=True)]
        labels = plain(value.index.to_frame(index=False))
        return [label | row for label, row in zip(labels, rows, strict=True)]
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


def contents(container: Any) -> Contents:
    """The size of `container`, and its members unless they are many."""
    size = len(container)
    return size, gc.get_referents(container) if size <= MOST_COMPARED else []


def is_as_before(container: Any, before: Contents) -> bool:
    """Whether `container` holds the very objects that it held, in the same order."""
    size, members = contents(container)
    return size == before[0] and all(map(operator.is_, members, before[1]))


def own_containers(loop: Loop) -> list[tuple[Any, Contents]]:
    """The dicts, sets and lists near the top of the user's own code, as they are now."""
    installed = (sys.prefix, sys.base_prefix)
    modules = {
        name: vars(module)
        for name, module in list(sys.modules.items())
        if type(module) is type(sys)
        and (path := vars(module).get("__file__"))
        and not str(path).startswith(installed)
        and "site-packages" not in str(path)
        and path != __file__
    }
    # The setup of an expression runs under this name.
    own = {*modules, "__main__"}
    level: list[Any] = [*modules.values(), *gc.get_referents(loop)]
    seen, found = {id(vars(builtins))}, []
    for _ in range(5):
        level, last = [], level
        for value in last:
            if id(value) in seen:
                continue
            seen.add(id(value))
            kind = type(value)
            if issubclass(kind, (dict, set, list)):
                found.append((value, contents(value)))
                is_open = len(value) <= MOST_MEMBERS
            elif kind in (tuple, CellType):
                is_open = kind is CellType or len(value) <= MOST_MEMBERS
            else:
                maker = value if kind in (FunctionType, type) else kind
                is_open = getattr(maker, "__module__", None) in own
                if is_open and maker is kind and hasattr(value, "__dict__"):
                    level.append(vars(value))
            if is_open and len(seen) < 20 * MOST_MEMBERS:
                level += gc.get_referents(value)
    return found


def has_filled(loop: Loop, containers: list[tuple[Any, Contents]]) -> bool:
    """Whether the calls have changed one of `containers`, and a further call does not."""
    changed = [
        (it, contents(it)) for it, was in containers if not is_as_before(it, was)
    ]
    if changed:
        loop(1)
    return any(is_as_before(it, now) for it, now in changed)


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
    load_ns = call_ns = first_ns = 0
    # A cache that is written by hand cannot be emptied, but is seen to fill.
    containers: list[tuple[Any, Contents]] = []
    filled_in: dict[str, int] = {}
    for line in requests:
        request = json.loads(line)
        reply = {"id": request["id"]}
        try:
            step, began = request.get("step"), perf_counter_ns()
            if step == "load":
                # The last clip's data is let go first, or two would count as memory.
                loop = result = None
                containers.clear()
                loop = prepare(request)
                clip, load_ns, call_ns = request, perf_counter_ns() - began, QUICK_NS
                containers, first_ns = own_containers(loop), 0
            elif step == "call" and loop:
                result = loop(request["calls"])
                reply["calls"] = request["calls"]
                if request["calls"] == 1 and not first_ns:
                    first_ns = perf_counter_ns() - began
                if request["calls"] > 1:
                    call_ns = (perf_counter_ns() - began) // request["calls"]
            elif step == "result":
                refuse_lazy(result)
                with open(request["output"], "wb") as file:
                    file.write(encoded(dump(result) if dump else result))
                if call_ns < QUICK_NS and loop:
                    if has_filled(loop, containers):
                        filled_in[clip["id"]] = first_ns
                    caches = caches or find_caches()
                    again = partial(prepare, clip) if load_ns < QUICK_LOAD_NS else None
                    reply["first_call_ns"] = max(
                        first_call_ns(loop, again, caches), filled_in.get(clip["id"], 0)
                    )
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
