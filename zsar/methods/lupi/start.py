"""The weights that training starts from. A layer is one matrix (outputs, inputs + 1), bias last."""

import numpy as np
import torch
from torch import Tensor

from zsar.errors import ZsarError
from zsar.methods.lupi.batches import generator
from zsar.methods.lupi.inputs import Checkpoint, Inputs, Kinetics
from zsar.methods.lupi.network import unit
from zsar.params.lupi import LupiParams
from zsar.split import Split

Weights = dict[str, Tensor]


class Start:
    """One split's starting weights. Every variant begins from the same video layer."""

    def __init__(self, inputs: Inputs, split: Split, params: LupiParams) -> None:
        self.split, self.params = split, params
        self.features, self.words = inputs.features.shape[1], inputs.class_vectors.shape[1]
        self.left_out = np.empty(0, dtype=np.int64)
        match params.start, inputs.start:
            case "random", _:
                self.video = self._random("video", self.words, self.features)
            case "warm", Kinetics() as kinetics:
                self.left_out = kinetics.matching(split.unseen)
                self.video = self._warm(kinetics)
            case "checkpoint", Checkpoint() as checkpoint:
                self.video = self._loaded(checkpoint)
            case _:
                raise ZsarError(
                    f"lupi.start is {params.start!r}, but these features come with no such start. "
                    "Set it to 'random', or to 'checkpoint' with lupi.checkpoint."
                )

    def weights(self, network: str) -> Weights:
        """The layers of `baseline`, of `hallucination`, or of the network with that fusion."""
        if network == "hallucination":
            return self._hallucination()
        weights = {"video": self.video}
        if network == "concat":
            weights["concat"] = self._random("concat", self.words, 2 * self.words)
        if network == "attention":
            width = self.words + -self.words % self.params.tokens
            for name in "video_qkv", "object_qkv":
                weights[name] = self._random(name, 3 * width, self.words)
        return weights

    def _hallucination(self) -> Weights:
        hidden = [self.params.hidden_width] * (self.params.hallucination_layers - 1)
        sizes = zip([*hidden, self.words], [self.features, *hidden], strict=True)
        return {
            f"hallucination{number}": self._random(f"hallucination{number}", *size)
            for number, size in enumerate(sizes)
        }

    def _random(self, name: str, outputs: int, inputs: int) -> Tensor:
        """As `nn.Linear` starts."""
        rng = generator(self.split, name, self.params)
        uniform = rng.random((outputs, inputs + 1), dtype=np.float32)
        return torch.from_numpy((2 * uniform - 1) * inputs**-0.5)

    def _warm(self, kinetics: Kinetics) -> Tensor:
        """Ridge regression from the centred directions to the word vectors of their names."""
        if len(kinetics.words) - len(self.left_out) < 2:
            raise ZsarError(
                "The warm start has no Kinetics names left once those matching an unseen class "
                "are left out. Match names more strictly, or set lupi.start to 'random'."
            )
        directions, words = (
            unit(torch.tensor(np.delete(rows, self.left_out, axis=0), dtype=torch.float64))
            for rows in (kinetics.directions, kinetics.words)
        )
        directions = unit(directions - directions.mean(0))
        gram = directions @ directions.T + self.params.ridge * torch.eye(len(directions))
        weight = torch.linalg.solve(gram, words).T @ directions
        return torch.nn.functional.pad(weight.float(), (0, 1))

    def _loaded(self, checkpoint: Checkpoint) -> Tensor:
        if checkpoint.weight.shape != (self.words, self.features):
            raise ZsarError(
                f"lupi.checkpoint holds a layer of shape {tuple(checkpoint.weight.shape)}, but "
                f"{self.words}-d word vectors and {self.features}-d features need "
                f"{(self.words, self.features)}. Use the models that it was trained with."
            )
        return torch.from_numpy(np.column_stack([checkpoint.weight, checkpoint.bias])).float()
