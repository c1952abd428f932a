"""Benchmark claims from Python. All measuring and judging is done by the `bench` program.

A measured tool imports this package for `serve`, and what that loads counts in the tool's time
and memory. So everything else is loaded only when it is first used.
"""

from .adapter import serve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._commands import claim, import_table, race, read_ledger
    from ._program import BenchError, program
    from ._results import Claim, Race

__all__ = [
    "BenchError",
    "Claim",
    "Race",
    "claim",
    "import_table",
    "program",
    "race",
    "read_ledger",
    "serve",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from . import _commands, _program, _results

        return {**vars(_commands), **vars(_program), **vars(_results)}[name]

    def __dir__() -> list[str]:
        return __all__
