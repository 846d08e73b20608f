"""Support vector regression and classification, all outputs on one factorisation."""

import torch
from torch import Tensor

from zsar.methods.svr.admm import USUAL_RHO, Problem, Stalled, minimise
from zsar.methods.svr.kernels import Kernel, Solve
from zsar.params.svr import SvrParams
from zsar.split import Indices

_OUTPUTS_AT_ONCE = 512
_BFLOAT16_FROM = 2048  # training videos; below this float32 takes a moment anyway


class Machine:
    """Fits on `kernel.train` and returns outputs for `videos`, (len(videos), outputs)."""

    def __init__(self, kernel: Kernel, params: SvrParams) -> None:
        self.kernel, self._params = kernel, params
        self.device = kernel.means.device
        self._rough = len(kernel.train) >= _BFLOAT16_FROM and _has_fast_bfloat16(self.device)
        self._factor: dict[float, Solve] = {}

    def regress(self, targets: Tensor, videos: Indices) -> Tensor:
        """Epsilon-SVR of `targets` (n, outputs), whose values should be of size about 1."""
        c = self._params.c
        bound = targets.new_full((1, targets.shape[1]), c)
        problem = Problem(targets, -bound, bound, self._params.epsilon, c)
        return self._predict(problem, _rho(USUAL_RHO, c), videos)

    def classify(self, signs: Tensor, videos: Indices) -> Tensor:
        """SVM decision values. `signs` (n, outputs) holds 1, -1, or 0 to leave a video out."""
        c = self._params.svm_c
        problem = Problem(signs, signs.clamp(max=0) * c, signs.clamp(min=0) * c, 0.0, c)
        return self._predict(problem, _rho(4 * USUAL_RHO, c), videos)

    def _predict(self, problem: Problem, rho: float, videos: Indices) -> Tensor:
        starts = range(0, problem.targets.shape[1], _OUTPUTS_AT_ONCE)
        fits = [self._fit(problem.columns(slice(i, i + _OUTPUTS_AT_ONCE)), rho) for i in starts]
        weights, bias = (torch.cat(part, dim=-1) for part in zip(*fits, strict=True))
        return self.kernel.expand(weights, videos) + bias

    def _fit(self, problem: Problem, rho: float) -> tuple[Tensor, Tensor]:
        """Start again in float32 if bfloat16 proves too coarse, as with very many duplicates."""
        if self._rough:
            try:
                return self._minimise(problem, rho)
            except (Stalled, torch.linalg.LinAlgError):
                self._rough = False
                self._factor.clear()
        return self._minimise(problem, rho)

    def _minimise(self, problem: Problem, rho: float) -> tuple[Tensor, Tensor]:
        if rho not in self._factor:
            self._factor.clear()
            dtype = torch.bfloat16 if self._rough else torch.float32
            self._factor[rho] = self.kernel.factorise(rho, dtype)
        return minimise(problem, self.kernel, self._factor[rho], rho, self._rough, self._params)


def _rho(usual: float, c: float) -> float:
    """ADMM's step: `usual` at C = 2, and smaller as C lets the weights grow. It sets speed only."""
    return usual * max(2 / c, (2 / c) ** 0.5, 0.05)


def _has_fast_bfloat16(device: torch.device) -> bool:
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
