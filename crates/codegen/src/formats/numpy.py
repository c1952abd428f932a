try:
    import numpy as np
except ImportError:

    class np:
        """As much of NumPy as EvalPlus's tests use to compare numbers."""

        ndarray = float32 = float64 = type("Absent", (), {})

        def allclose(got, wanted, rtol=1e-5, atol=1e-8):
            are_lists = [isinstance(it, (list, tuple)) for it in (got, wanted)]
            if not any(are_lists):
                return got == wanted or abs(got - wanted) <= atol + rtol * abs(wanted) < float("inf")
            return all(are_lists) and len(got) == len(wanted) and all(np.allclose(*pair, rtol, atol) for pair in zip(got, wanted))

        class testing:
            def assert_allclose(got, wanted, rtol=1e-7, atol=0):
                assert np.allclose(got, wanted, rtol, atol)
