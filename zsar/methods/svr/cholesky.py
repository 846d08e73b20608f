"""Symmetric matrices kept as half of their blocks, and their Cholesky factorisation.

Nearly all the work is matrix products, so it can run in bfloat16, which recent CPUs multiply
about four times faster than float32. LAPACK has no such routine.
"""

from collections.abc import Iterable, Iterator

import torch
from torch import Tensor


def spans(panels: list[Tensor]) -> Iterator[tuple[int, int, Tensor]]:
    """Each panel with its first and past-last column. A panel is `matrix[start:, start:stop]`."""
    for panel in panels:
        start = len(panels[0]) - len(panel)
        yield start, start + panel.shape[1], panel


def symmetric_product(panels: list[Tensor], x: Tensor) -> Tensor:
    """The matrix (n, n) times `x` (n, outputs)."""
    product = torch.zeros_like(x)
    for start, stop, panel in spans(panels):
        product[start:].addmm_(panel, x[start:stop])
        product[start:stop].addmm_(panel[stop - start :].T, x[stop:])
    return product


class Cholesky:
    """The factor L of a positive definite matrix, with its diagonal blocks inverted.

    Overwrites the float32 `panels`. Raises `torch.linalg.LinAlgError` if rounding to `dtype`
    leaves the matrix indefinite.
    """

    def __init__(self, panels: Iterable[Tensor], dtype: torch.dtype) -> None:
        self._dtype = dtype
        self._panels: list[Tensor] = []
        for panel in panels:
            height, width = panel.shape
            rounded = panel.to(dtype)
            remainder = panel - rounded
            for earlier in self._panels:
                rounded.addmm_(earlier[-height:], earlier[-height:][:width].T, alpha=-1)
            panel = remainder.add_(rounded)
            corner = torch.linalg.cholesky(panel[:width])
            identity = torch.eye(width, device=panel.device)
            inverse = torch.linalg.solve_triangular(corner, identity, upper=False)
            below = panel[width:].to(dtype)
            rounded[:width] = inverse
            if dtype == torch.float32:
                torch.mm(below, inverse.T, out=rounded[width:])
            else:  # the kernel's large eigenvalues would magnify the inverse's rounding error
                lost = (inverse - rounded[:width]).to(dtype)
                torch.mm(below, lost.T, out=rounded[width:]).addmm_(below, rounded[:width].T)
            self._panels.append(rounded)

    def solve(self, right: Tensor) -> Tensor:
        """(L L^T)^-1 times `right` (n, outputs)."""
        x = right.to(self._dtype, copy=True)
        blocks = [(x[a:b], x[b:], p[: b - a], p[b - a :]) for a, b, p in spans(self._panels)]
        for here, later, inverse, below in blocks:
            here.copy_(inverse @ here)
            later.addmm_(below, here, alpha=-1)
        for here, later, inverse, below in reversed(blocks):
            here.copy_(inverse.T @ here.addmm(below.T, later, alpha=-1))
        return x.float()
