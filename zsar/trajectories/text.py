"""Rows as the authors' programs print them. Python's own formatting would outlast extraction."""

import numpy as np

from zsar.trajectories.jit import kernel
from zsar.trajectories.settings import Settings

_WIDEST = 22  # bytes for a value below 1e11: sign, 11 digits, point, 7 decimals, tab, newline
_TAB, _NEWLINE, _MINUS, _POINT, _ZERO = b"\t\n-.0"


def format_rows(rows: np.ndarray, settings: Settings) -> bytes:
    """One line per row and a tab after each value: "%d", "%f" up to HOG, then "%.7f"."""
    decimals = np.full(settings.columns, 7)
    decimals[: settings.blocks["hog"].start] = 6
    decimals[0] = 0
    if rows.shape[1:] != decimals.shape or not np.abs(rows).max(initial=0) < 1e11:
        raise ValueError("these are not trajectory rows made with these settings")
    return _format(np.array(rows, np.float32, order="C"), decimals, 10.0**decimals).tobytes()


@kernel
def _format(rows: np.ndarray, decimals: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """Written backwards, as digits come last first.

    A float32 times 10^7 is exact in float64, so rounding it agrees with printf.
    """
    text = np.empty(rows.size * _WIDEST, np.uint8)
    i, ten = len(text), np.uint64(10)
    for n in range(len(rows) - 1, -1, -1):
        i -= 1
        text[i] = _NEWLINE
        for column in range(rows.shape[1] - 1, -1, -1):
            i -= 1
            text[i] = _TAB
            digits, place = np.uint64(np.rint(abs(rows[n, column]) * scales[column])), 0
            while digits or place <= decimals[column]:
                i -= 1
                text[i] = _ZERO + np.uint8(digits % ten)
                digits, place = digits // ten, place + 1
                if place == decimals[column]:
                    i -= 1
                    text[i] = _POINT
            if np.signbit(rows[n, column]):
                i -= 1
                text[i] = _MINUS
    return text[i:]
