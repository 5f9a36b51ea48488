"""The Muon optimiser for a stack of matrices, one for each member of the head.

Each step moves a matrix equally far in all the directions that its gradient has, so that rare evidence is learnt as
well as common evidence. `torch.optim.Muon` takes no stacks, and computes in bfloat16, which is slow on many processors.
"""

import math
from collections.abc import Iterable

import torch

_MOMENTUM = 0.95
# Keller Jordan's polynomial, which in five rounds brings every singular value near 1.
_ROUNDS, _POLYNOMIAL = 5, (3.4445, -4.775, 2.0315)
# The root mean square of a step, for a learning rate of 1.
_STEP_SIZE = 0.3


class Muon(torch.optim.Optimizer):
    def __init__(self, stacks: Iterable[torch.Tensor], weight_decay: float) -> None:
        super().__init__(stacks, {"lr": 0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for stack in group["params"]:
            momentum = self.state[stack].setdefault("momentum", torch.zeros_like(stack))
            momentum.lerp_(stack.grad, 1 - _MOMENTUM)
            direction = orthogonalised(stack.grad.lerp(momentum, _MOMENTUM))
            stack.mul_(1 - group["lr"] * group["weight_decay"])
            stack.sub_(direction, alpha=group["lr"] * _STEP_SIZE * math.sqrt(stack.shape[1]))


def orthogonalised(stack: torch.Tensor) -> torch.Tensor:
    """For matrices with more rows than columns. The rounds work on the small square products alone."""
    stack = stack / (stack.norm(dim=(1, 2), keepdim=True) + 1e-12)
    square = stack.mT @ stack
    factor = identity = torch.eye(stack.shape[2], device=stack.device)
    constant, linear, quadratic = _POLYNOMIAL
    for _ in range(_ROUNDS):
        change = constant * identity + linear * square + quadratic * square @ square
        factor, square = factor @ change, change @ square @ change
    return stack @ factor
