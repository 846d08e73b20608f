"""Whether two class names mean one action. It errs towards yes."""

from collections.abc import Callable, Sequence

import numpy as np
from gensim.parsing.porter import PorterStemmer

from zsar.names import STOP_WORDS, words_of


def match_names(
    left: Sequence[str],
    right: Sequence[str],
    embed: Callable[[Sequence[str]], np.ndarray],
    distance: float,
) -> np.ndarray:
    """Booleans, (left, right), for names in plain words.

    Two names match when their vectors are within the cosine distance, when the word stems of one
    are all in the other ("eat", "eating chips"), or when they differ only in spaces ("shotput").
    """
    matches = 1 - embed(left) @ embed(right).T <= distance
    right_forms = [_forms(name) for name in right]
    for row, (stems, joined) in enumerate(map(_forms, left)):
        for column, (other_stems, other_joined) in enumerate(right_forms):
            if stems <= other_stems or other_stems <= stems or joined == other_joined:
                matches[row, column] = True
    return matches


def _forms(name: str) -> tuple[set[str], str]:
    stem = PorterStemmer().stem
    words = [word for word in words_of(name) if word not in STOP_WORDS] or [name]
    return {stem(word) for word in words}, stem("".join(words))
