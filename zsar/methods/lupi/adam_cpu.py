"""`AdamLayer` for the CPU, where a step is limited by how often it reads the weights.

The backward pass visits each strip of weights once. While the strip is in the cache it passes the
gradient back, forms its own gradient and takes its step of Adam.
"""

import numpy as np
import torch
from numba import njit
from torch import Tensor
from torch.nn.functional import pad

from zsar.methods.lupi.adam import BETA1, BETA2, AdamLayer, Step
from zsar.methods.lupi.tiles import LANES, multiply

_compiled = njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})


class CpuAdamLayer(AdamLayer):
    """Pads the weights with zeros to whole tiles. The padding gets no gradient and stays zero."""

    def __init__(self, weights: Tensor, step: Step) -> None:
        _, self.outputs, self.columns = weights.shape
        super().__init__(pad(weights, (0, -self.columns % LANES, 0, -self.outputs % LANES)), step)
        self.state = self.values.numpy(), self.mean.numpy(), self.square.numpy()

    def weights(self) -> Tensor:
        return self.values[:, : self.outputs, : self.columns]

    def forward(self, x: Tensor) -> Tensor:
        y = np.empty((*x.shape[:2], self.outputs), dtype=np.float32)
        _forward(self.state[0], _array(x), y)
        return torch.from_numpy(y)

    def learn(self, x: Tensor, grad_y: Tensor, pass_back: bool) -> Tensor | None:
        factor, epsilon = self.step.corrected()
        rates = self.step.rates.numpy() * np.float32(factor)
        grad_x = _learn(
            *self.state, _array(x), _array(grad_y), rates, np.float32(epsilon), pass_back
        )
        return torch.from_numpy(grad_x[:, : x.shape[1], : x.shape[2]]) if pass_back else None


def _array(x: Tensor) -> np.ndarray:
    return np.ascontiguousarray(x.detach().numpy())


@_compiled
def _zeros(rows: int, columns: int) -> np.ndarray:
    """Whole tiles, starting on a cache line: a vector that straddles two lines loads slowly."""
    rows, columns = rows + -rows % LANES, columns + -columns % LANES
    flat = np.zeros(rows * columns + LANES, dtype=np.float32)
    skip = -np.intp(flat.ctypes.data // 4) % LANES
    return flat[skip : skip + rows * columns].reshape(rows, columns)


@_compiled
def _copy(target: np.ndarray, source: np.ndarray) -> None:
    """Copy the corner that both have, several times faster than numba's slice assignment."""
    for i in range(min(target.shape[0], source.shape[0])):
        for j in range(min(target.shape[1], source.shape[1])):
            target[i, j] = source[i, j]


@_compiled
def _forward(values: np.ndarray, x: np.ndarray, y: np.ndarray) -> None:
    splits, batch, inputs = x.shape
    x_t, y_t = _zeros(inputs + 1, batch), _zeros(y.shape[2], batch)
    x_t[inputs] = 1
    for split in range(splits):
        _copy(x_t.T, x[split])
        multiply(y_t, values[split], x_t, False)
        _copy(y[split], y_t.T)


@_compiled
def _learn(
    values: np.ndarray,
    mean: np.ndarray,
    square: np.ndarray,
    x: np.ndarray,
    grad_y: np.ndarray,
    rates: np.ndarray,
    epsilon: np.float32,
    pass_back: bool,
) -> np.ndarray:
    splits, batch, inputs = x.shape
    _, rows, columns = values.shape
    x_1, g, grad = _zeros(batch, columns), _zeros(batch, rows), _zeros(LANES, columns)
    x_1[:, inputs] = 1
    grad_x = _zeros(splits * len(g) * pass_back, columns).reshape(splits, -1, columns)
    for split in np.flatnonzero(rates):
        _copy(x_1, x[split])
        _copy(g, grad_y[split])
        for row in range(0, rows, LANES):
            strip = slice(row, row + LANES)
            if pass_back:
                multiply(grad_x[split], g[:, strip], values[split, strip], True)
            multiply(grad, g[:, strip].T, x_1, False)
            _adam(
                values[split, strip].ravel(),
                mean[split, strip].ravel(),
                square[split, strip].ravel(),
                grad.ravel(),
                rates[split],
                epsilon,
            )
    return grad_x


@_compiled
def _adam(
    values: np.ndarray,
    mean: np.ndarray,
    square: np.ndarray,
    grad: np.ndarray,
    rate: np.float32,
    epsilon: np.float32,
) -> None:
    for i in range(len(grad)):
        m = mean[i] + np.float32(1 - BETA1) * (grad[i] - mean[i])
        v = np.float32(BETA2) * square[i] + np.float32(1 - BETA2) * grad[i] * grad[i]
        mean[i], square[i] = m, v
        values[i] -= rate * m / (np.sqrt(v) + epsilon)
