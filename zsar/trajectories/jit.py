"""How this package compiles its loops."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numba

F = TypeVar("F", bound=Callable[..., Any])

_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_VERSION = hashlib.sha256(_SOURCES).hexdigest()[:12]


def kernel(function: F) -> F:
    """Compile a function that Python calls, and keep the machine code on disk.

    numba notices edits to the function's own file only, but kernels inline helpers and constants
    from other files. Its cache files are named after the function, so the name carries a hash of
    the whole package.

    Call a kernel with one set of argument types. It then has one cache entry, and processes
    that compile at the same time replace that entry atomically with equivalent code.
    """
    function.__qualname__ += f"_{_VERSION}"
    return numba.njit(function, cache=True, nogil=True, error_model="numpy")


def helper(function: F) -> F:
    """Compile a function that only kernels call. It is inlined and cached with them."""
    return numba.njit(function, forceinline=True, no_cpython_wrapper=True, error_model="numpy")
