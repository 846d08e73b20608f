"""libsvm's dual problem for many outputs at once. For each column y of the targets:

    minimise  w^T K w / 2 - y^T w + epsilon |w|_1   with  sum w = 0,  lower <= w <= upper

Over-relaxed ADMM, written with one state v, repeats

    z = clip(soft threshold(v, epsilon / rho), lower, upper)
    w = (centred K + rho I)^-1 centred(y + rho (2 z - v))
    v = v + relaxation (w - z)

until w - z, which gives both its primal and its dual residual, is within the tolerance.

The linear solve may be rough. It is applied to the change of the right-hand side only, so its
error shrinks with the steps. What has built up (the drift) is measured on a few exact rows of K,
and is removed by one exact product whenever it is the larger error.
"""

from dataclasses import dataclass

import torch
from torch import Tensor

from zsar.errors import ZsarError
from zsar.methods.svr.kernels import Kernel, Solve
from zsar.params.svr import SvrParams

USUAL_RHO = 0.25
_RELAXATION = 1.7
_PROBES = 128
_PATIENCE = 25  # steps within which a rough solve must have cut the error by a fifth
_DRIFT_ALLOWANCE = 4  # drift is spread evenly over the videos, while the residual has a long tail


class Stalled(Exception):
    """The rough solve is not good enough for this kernel."""


@dataclass(frozen=True)
class Problem:
    """Targets (n, outputs), and bounds of that shape or (1, outputs), each 0 or of size `c`."""

    targets: Tensor
    lower: Tensor
    upper: Tensor
    epsilon: float
    c: float

    def columns(self, chosen: Tensor | slice) -> "Problem":
        y, lower, upper = (part[:, chosen] for part in (self.targets, self.lower, self.upper))
        return Problem(y, lower, upper, self.epsilon, self.c)


def minimise(
    problem: Problem, kernel: Kernel, solve: Solve, rho: float, rough: bool, params: SvrParams
) -> tuple[Tensor, Tensor]:
    """Weights (n, outputs) and biases (outputs,). Outputs leave the loop as they converge."""
    n, outputs = problem.targets.shape
    probes = slice(None, None, -(-n // _PROBES))
    probe_rows = kernel.rows(kernel.train[probes])
    weights, v, w, solved = (problem.targets.new_zeros(n, outputs) for _ in range(4))
    bias = weights.new_zeros(outputs)
    active = torch.arange(outputs, device=weights.device)
    checkpoint = torch.inf

    for step in range(params.max_iterations):
        z = torch.nn.functional.softshrink(v, problem.epsilon / rho)
        z.clamp_(problem.lower, problem.upper)
        right = torch.add(problem.targets, z, alpha=2 * rho).sub_(v, alpha=rho)
        w += _centre(solve(_centre(torch.sub(right, solved, out=solved))))
        solved = right
        gap = w - z
        v.add_(gap, alpha=_RELAXATION)

        errors = gap.square_().mean(dim=0).sqrt() * max(rho, USUAL_RHO)
        error = errors.max().item()
        wrong = _centre(probe_rows @ w + rho * w[probes] - right[probes])
        drift = wrong.square().mean().sqrt().item()
        accurate = drift <= _DRIFT_ALLOWANCE * params.tolerance
        if rough and step % _PATIENCE == 0:
            if not error + drift < 0.8 * checkpoint:
                raise Stalled
            checkpoint = error + drift

        done = errors <= params.tolerance
        if accurate and 8 * done.sum() >= len(done):
            weights[:, active[done]] = w[:, done]
            bias[active[done]] = _bias(problem, kernel, rho, w, z, right)[done]
            if done.all():
                return weights, bias
            problem, active = problem.columns(~done), active[~done]
            v, w, solved = v[:, ~done], w[:, ~done], solved[:, ~done]
        elif not accurate and drift > errors.median():
            solved = kernel.times(w).add_(w, alpha=rho)

    raise ZsarError(
        f"svr did not reach its tolerance of {params.tolerance:g} in {params.max_iterations:,} "
        f"steps with C = {problem.c:g}. Lower C, or raise svr.tolerance or svr.max_iterations."
    )


def _centre(x: Tensor) -> Tensor:
    return x.sub_(x.mean(dim=0))


def _bias(
    problem: Problem, kernel: Kernel, rho: float, w: Tensor, z: Tensor, right: Tensor
) -> Tensor:
    """The multiplier of sum w = 0, from K w + bias = right - rho w.

    If every weight is 0 or at a bound, a whole interval is optimal; libsvm takes its middle.
    """
    bias = right.mean(dim=0) - kernel.means[:, 0] @ w
    loose = (z.abs().div_(problem.c).sub_(0.5).abs_().amin(dim=0) > 0.499).nonzero()[:, 0]
    part = problem.columns(loose)
    residual = part.targets - right[:, loose] + rho * w[:, loose]
    # The loss is piecewise linear in the bias, and flat between two neighbouring kinks.
    rises, falls = (part.upper > 0).expand_as(residual), (part.lower < 0).expand_as(residual)
    kinks = torch.cat([residual - part.epsilon, residual + part.epsilon])
    exists = torch.cat([rises, falls])
    kinks = kinks.masked_fill(~exists, torch.inf).sort(dim=0).values
    after = rises.sum(dim=0)
    ends = torch.stack([after - 1, after]).clamp(min=0).minimum(exists.sum(dim=0) - 1)
    return bias.index_add_(0, loose, kinks.gather(0, ends).mean(dim=0))
