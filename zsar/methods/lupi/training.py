"""Train the networks of many splits together.

The loss's two terms share no weight, since training fuses the true f_o. So the hallucination
network trains by itself, once for all fusions, and `objects` is `full`'s own video layer.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import torch
from torch import Tensor

from zsar.methods.lupi import network as net
from zsar.methods.lupi.adam import AdamLayer, Step
from zsar.methods.lupi.batches import plan_batches, steps_per_epoch
from zsar.methods.lupi.start import Start, Weights
from zsar.params.lupi import Fusion, LupiParams


@dataclass(frozen=True)
class Data:
    """A data set on the device."""

    features: Tensor
    """(N, D), after `network.prepare`."""
    labels: Tensor
    class_vectors: Tensor
    """(C, W), of unit length."""


@dataclass(frozen=True)
class Learner:
    """One split about to train."""

    start: Start
    object_vectors: Tensor | None
    """(C, W), of unit length."""


@dataclass(frozen=True)
class Trained:
    weights: Weights
    losses: list[float]
    """The mean over each epoch's batches."""


def train(
    networks: Sequence[str], learners: Sequence[Learner], data: Data, params: LupiParams
) -> list[dict[str, Trained]]:
    """For each learner, each network: `baseline`, `hallucination` or the name of a fusion."""
    results: list[dict[str, Trained]] = [{} for _ in learners]
    for network in networks:
        for result, trained in zip(
            results, _train_group(network, learners, data, params), strict=True
        ):
            result[network] = trained
    return results


def _train_group(
    network: str, learners: Sequence[Learner], data: Data, params: LupiParams
) -> list[Trained]:
    device = data.features.device
    batches = plan_batches([learner.start.split for learner in learners], params, device)
    starts = [learner.start.weights(network) for learner in learners]
    step = Step(0, batches.rates[0])
    layers = {
        name: AdamLayer(torch.stack([start[name] for start in starts]).to(device), step)
        for name in starts[0]
    }

    def layer(name: str, x: Tensor) -> Tensor:
        return layers[name](x)

    objects = [each.object_vectors for each in learners if each.object_vectors is not None]
    object_vectors = torch.stack(objects) if objects else None
    own = torch.arange(len(learners), device=device)[:, None]
    losses = torch.empty_like(batches.rates)
    for number, videos in enumerate(batches.videos):
        step.number, step.rates = number + 1, batches.rates[number]
        x, labels = data.features[videos], data.labels[videos]
        if network == "baseline":
            output, target = net.embed_video(layer, x), data.class_vectors[labels]
        elif network == "hallucination":
            output, target = net.hallucinate(layer, x, params), object_vectors[own, labels]
        else:
            f_v, f_o = net.embed_video(layer, x), object_vectors[own, labels]
            output = net.fuse(layer, f_v, f_o, cast(Fusion, network), params)
            target = data.class_vectors[labels]
        loss = (net.squared_distance(output, target) * batches.shares[number]).sum(-1)
        loss.sum().backward()
        losses[number] = loss.detach()

    results = []
    for index, learner in enumerate(learners):
        steps = steps_per_epoch(learner.start.split, params)
        by_epoch = losses[: params.epochs * steps, index].view(params.epochs, steps).mean(1)
        weights = {name: each.weights()[index] for name, each in layers.items()}
        results.append(Trained(weights, by_epoch.tolist()))
    return results
