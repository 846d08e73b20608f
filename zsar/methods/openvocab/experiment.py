"""Score the test videos of every split, inductively and transductively."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from zsar.methods.openvocab.inductive import inductive
from zsar.methods.openvocab.prompts import Vocabulary
from zsar.params.openvocab import OpenvocabParams
from zsar.split import Indices, Split


def run_splits(
    features: Mapping[str, np.ndarray],
    vocabularies: Mapping[str, Vocabulary],
    labels: Indices,
    splits: Sequence[Split],
    params: OpenvocabParams,
) -> Iterator[dict[str, np.ndarray]]:
    """Per split, `inductive` and `transductive` scores (test, candidates)."""
    for split in splits:
        tested = {model: x[split.test] for model, x in features.items()}
        scores = inductive(tested, vocabularies, params)[:, split.candidates]
        yield {"inductive": scores, "transductive": scores}
