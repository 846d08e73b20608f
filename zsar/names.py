"""Class and file names as words, and as text that is safe to show."""

import re
from collections.abc import Mapping

STOP_WORDS = frozenset({"a", "an", "and", "in", "of", "on", "or", "the", "to", "with"})

_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[a-zA-Z]{2})(?=\d)")
_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)?")


def words_of(name: str) -> list[str]:
    """`ApplyEyeMakeup`, `apply_eye_makeup` and `Apply eye-makeup` give the same words."""
    return _WORD.findall(_BOUNDARY.sub(" ", name).lower())


def phrase_of(name: str, aliases: Mapping[str, str] | None = None) -> str:
    """The name in plain words, or its alias. An alias's key may be spelt in any way."""
    letters = "".join(words_of(name))
    alias = next((v for k, v in (aliases or {}).items() if "".join(words_of(k)) == letters), name)
    return " ".join(words_of(alias)) or alias


def visible(text: str) -> str:
    """Line breaks, control characters and stray bytes spelt out, as no format can hold them."""
    return text if text.isprintable() else "".join(map(_spelt, text))


def _spelt(character: str) -> str:
    return character if character.isprintable() else character.encode("unicode_escape").decode()
