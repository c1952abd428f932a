from typing import Any


def _evalplus(
    function: Any, name: str, number: int, reference: str, inputs: str, atol: float
) -> None:
    """Asserts that `function` answers each of `inputs` as the reference does, by EvalPlus's rules."""
    import copy
    import json
    import math
    import signal
    import time

    def tupled(value: Any, depths: Any, depth: int = 0) -> Any:
        if not isinstance(value, list):
            return value
        items = [tupled(item, depths, depth + 1) for item in value]
        return tuple(items) if depth in depths else items

    # JSON has no tuples. For each of MBPP's problems that takes some, these are the arguments that hold them
    # (None for all), and how deep in an argument they lie.
    # fmt: off
    TUPLES: list[tuple[Any, Any, list[int]]] = [
        (None, [0], [2, 116, 132, 143, 222, 261, 273, 394, 399, 421, 424, 429, 470, 560, 579, 596, 616, 630, 726, 740, 744, 809]),
        (None, [1], [63, 64, 70, 94, 120, 237, 272, 299, 400, 409, 417, 438, 473, 614, 780]),
        (None, [0, 1], [259, 278, 401, 445]),
        (None, range(100), [580, 615, 791]),
        (0, [0], [250, 307, 405, 446, 617, 720, 763, 808]),
        (0, [1], [75, 413, 444, 753]),
        (1, [0], [106, 750]),
    ]
    # fmt: on
    UNORDERED = [2, 7, 111, 140, 232, 249, 579, 769]
    ONLY_FOUND_OR_NOT = (
        ["check_str", "text_match_three", "text_starta_endb"] if number else []
    )

    def typed(arguments: Any) -> Any:
        for which, depths, numbers in TUPLES:
            if number in numbers:
                return [
                    tupled(it, depths) if which in (None, at) else it
                    for at, it in enumerate(arguments)
                ]
        if number == 115:
            return [
                [set(it) if isinstance(it, list) and it else {} for it in arguments[0]]
            ]
        if number == 124:
            return [float(arguments[0]), complex(arguments[1])]
        if number == 252:
            return [complex(arguments[0])]
        if number == 722:
            return [
                {key: tuple(it) for key, it in arguments[0].items()},
                *arguments[1:],
            ]
        return arguments

    def is_other_reading(got: Any, arguments: Any) -> Any:
        """Whether `got` is right under the second meaning that a few statements have."""
        if number == 581:
            edge, height = arguments
            return (
                abs(
                    got
                    - round(edge**2 + 2 * edge * math.sqrt((edge / 2) ** 2 + height**2))
                )
                <= atol
            )
        if number == 558:
            width = max(len(str(it)) for it in arguments)
            return got == sum(
                abs(int(a) - int(b))
                for a, b in zip(*(str(it).zfill(width) for it in arguments))
            )
        return number == 164 or (number == 295 and got == 0)

    def is_close(got: Any, wanted: Any) -> Any:
        if isinstance(wanted, (list, tuple)):
            return len(got) == len(wanted) and all(map(is_close, got, wanted))
        return (
            got == wanted or abs(got - wanted) <= atol + 1e-7 * abs(wanted) < math.inf
        )

    def give_up(*_: object) -> None:
        raise SystemExit(
            "An input took over four seconds, and four times as long as the solution takes."
        )

    signal.signal(signal.SIGPROF, give_up)
    scope: dict[str, Any] = {}
    got: Any
    wanted: Any
    parts: Any
    exec(reference, scope)  # noqa: S102
    for arguments in map(typed, json.loads(inputs)):
        # Some results take a gigabyte, so the last ones go first.
        got = wanted = parts = None
        start = time.process_time()
        wanted = scope[name](*copy.deepcopy(arguments))
        signal.setitimer(signal.ITIMER_PROF, max(4, 4 * (time.process_time() - start)))
        try:
            got = function(*copy.deepcopy(arguments))
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
        if name == "find_zero" and not number:
            assert (
                abs(
                    sum(
                        factor * math.pow(got, power)
                        for power, factor in enumerate(arguments[0])
                    )
                )
                <= atol
            )
            continue
        if name in ONLY_FOUND_OR_NOT:
            got, wanted = (
                got if isinstance(got, bool) else got is not None,
                wanted is not None,
            )
        is_same = set(got) == set(wanted) if number in UNORDERED else got == wanted
        parts = wanted if isinstance(wanted, (list, tuple)) and wanted else [wanted]
        if not atol and all(isinstance(part, float) for part in parts):
            atol = 1e-6
        assert (
            is_same
            or is_other_reading(got, arguments)
            or (atol and type(got) is type(wanted) and is_close(got, wanted))
        )
