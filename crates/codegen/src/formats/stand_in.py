try:
    import numpy as np
except ImportError:
    from typing import Any

    class np:  # type: ignore[no-redef]
        """As much of NumPy as EvalPlus's tests use to compare numbers."""

        ndarray = float32 = float64 = type("Absent", (), {})

        @staticmethod
        def allclose(
            got: Any, wanted: Any, rtol: float = 1e-5, atol: float = 1e-8
        ) -> Any:
            are_lists = [isinstance(it, (list, tuple)) for it in (got, wanted)]
            if not any(are_lists):
                most = atol + rtol * abs(wanted) if got != wanted else 0
                return got == wanted or abs(got - wanted) <= most < float("inf")
            return (
                all(are_lists)
                and len(got) == len(wanted)
                and all(np.allclose(a, b, rtol, atol) for a, b in zip(got, wanted))
            )

        class testing:
            @staticmethod
            def assert_allclose(
                got: Any, wanted: Any, rtol: float = 1e-7, atol: float = 0
            ) -> None:
                assert np.allclose(got, wanted, rtol, atol)
