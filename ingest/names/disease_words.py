"""A disease name as words, with spelling, number and word order taken out."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from circkg.ingest.names.disease_synonyms import ABBREVIATIONS, SAME_WORDS
from circkg.ingest.names.resolution import plain

FILLERS = {"of", "the", "and"}
LOOSE_FILLERS = {"human", "type", "gland"}
# "Squamous carcinoma" is "squamous cell carcinoma", but "liver carcinoma" is not "liver cell carcinoma".
IMPLY_CELL = {"squamous", "nonsmall"}
NUMERALS = {"i": "1", "ii": "2", "iii": "3", "iv": "4", "vi": "6", "vii": "7", "viii": "8"}
SPELLINGS = [("[ao]e(?=[a-z]{2})|(?<=[hn])oe(?=a)", "e"), ("(?<=[a-z]{3})our", "or"), ("(?<=[bt])re$", "er"),
             ("isation", "ization"), ("leuc", "leuk"), ("^disc$", "disk")]  # fmt: skip
STANDARD_WORDS = {word: standard for standard, words in SAME_WORDS.items() for word in words.split()}


def words(name: str) -> list[str]:
    text = plain(name).casefold()
    if not text.isascii():
        text = "".join(
            letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter)
        )
    # "non" joins its word, so that no reordering or subset can part "non-small" from "small".
    text = re.sub(r"\bnon[\W_]+", "non", text.replace("'s ", " ").removesuffix("'s").replace("'s,", ","))
    return [_stem(word) for word in re.findall(r"[^\W_]+", text) if word not in FILLERS]


@lru_cache(maxsize=2**16)
def _stem(word: str) -> str:
    if word in ABBREVIATIONS:
        return word
    if len(word) > 4:
        word = re.sub(r"(?<![sui])s$", "", re.sub("ies$", "y", word))
    for british, american in SPELLINGS:
        word = re.sub(british, american, word)
    return NUMERALS.get(word, word)


def spelled_out(terms: Iterable[str]) -> list[str]:
    return [
        part for word in terms for part in (words(ABBREVIATIONS[word]) if word in ABBREVIATIONS else [word])
    ]


def loosened(terms: Iterable[str]) -> list[str]:
    loose = [STANDARD_WORDS.get(word, word) for word in terms if word not in LOOSE_FILLERS]
    implied = {"malignant": "neoplasm" in loose, "cell": not IMPLY_CELL.isdisjoint(loose)}
    return [word for word in loose if not implied.get(word)]


def bag(terms: Iterable[str]) -> str:
    return " ".join(sorted(terms))
