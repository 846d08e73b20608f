"""A linear layer for each of S splits that takes its own step of Adam during the backward pass.

`torch.optim.Adam` has one learning rate for a whole tensor, while splits of different sizes reach
each decay at different steps. Stepping at once also means that no gradient is kept.
"""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad

BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-8


@dataclass
class Step:
    """Where training stands. All the layers of a network share one."""

    number: int
    """Counted from 1."""
    rates: Tensor
    """(S,): each split's learning rate; 0 once it has finished."""

    def corrected(self) -> tuple[float, float]:
        """Adam's bias corrections, as a factor on the learning rate and an adjusted epsilon."""
        root = (1 - BETA2**self.number) ** 0.5
        return root / (1 - BETA1**self.number), EPSILON * root


class AdamLayer:
    """Holds weights (S, outputs, inputs + 1), the bias last. Apply it once in each step."""

    def __init__(self, weights: Tensor, step: Step) -> None:
        self.step = step
        self.values = weights
        self.mean = torch.zeros_like(weights)
        self.square = torch.zeros_like(weights)
        # Makes autograd call `learn` even when the layer's input needs no gradient.
        self.anchor = torch.empty(0, device=weights.device, requires_grad=True)

    def __call__(self, x: Tensor) -> Tensor:
        return _Apply.apply(x, self.anchor, self)

    def weights(self) -> Tensor:
        return self.values

    def forward(self, x: Tensor) -> Tensor:
        """(S, batch, inputs) -> (S, batch, outputs)."""
        return pad(x, (0, 1), value=1.0) @ self.values.mT

    def learn(self, x: Tensor, grad_y: Tensor, pass_back: bool) -> Tensor | None:
        """Update the weights, and return the gradient at x if `pass_back`."""
        grad_x = (grad_y @ self.values)[..., :-1] if pass_back else None
        grad = grad_y.mT @ pad(x, (0, 1), value=1.0)
        self.mean.lerp_(grad, 1 - BETA1)
        self.square.mul_(BETA2).addcmul_(grad, grad, value=1 - BETA2)
        factor, epsilon = self.step.corrected()
        direction = torch.div(self.mean, self.square.sqrt().add_(epsilon), out=grad)
        self.values.addcmul_(direction, self.step.rates[:, None, None], value=-factor)
        return grad_x


class _Apply(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, anchor: Tensor, layer: AdamLayer) -> Tensor:
        ctx.save_for_backward(x)
        ctx.layer = layer
        return layer.forward(x)

    @staticmethod
    def backward(ctx: Any, grad_y: Tensor) -> tuple[Tensor | None, None, None]:
        return ctx.layer.learn(*ctx.saved_tensors, grad_y, ctx.needs_input_grad[0]), None, None
