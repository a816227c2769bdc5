"""The one resolver, which serves ingest, `resolve` and `predict`."""

from collections.abc import Callable, Iterable
from functools import cache

from rapidfuzz import fuzz, process

from circkg.core.errors import CircKGError, InputError
from circkg.core.schema import LOCAL_PREFIX
from circkg.ingest.names.circrnas import CircRNAs, Mention, circbase_id, name_key, split_names
from circkg.ingest.names.disease_words import bag, words
from circkg.ingest.names.diseases import Diseases
from circkg.ingest.names.genes import Genes
from circkg.ingest.names.index import NameIndex
from circkg.ingest.names.mirnas import Form, MiRNAs, mirna_key
from circkg.ingest.names.overrides import Override
from circkg.ingest.names.resolution import Resolution, local_id, plain, squeezed

OVERRIDE = "override"
KEEP_APART = "local"
MAX_NAME_LENGTH = 1000
SUGGESTIONS = 3

# For each kind: what makes two spellings one name, and the keys among which near misses are sought.
KINDS: dict[str, tuple[Callable[[str], str], str]] = {
    "circrna": (lambda name: name_key(plain(name)), "circrna common name"),
    "disease": (lambda name: bag(words(name)), "disease words"),
    "mirna": (mirna_key, "mirna mature"),
    "gene": (lambda name: plain(name).upper(), "gene approved symbol"),
}


class Resolver:
    def __init__(self, index: NameIndex) -> None:
        self.index = index
        self.genes = Genes(index)
        self.circrnas = CircRNAs(index, self.genes)
        self.diseases = Diseases(index)
        self.mirnas = MiRNAs(index)
        self._overrides: dict[str, dict[str, Resolution]] = {kind: {} for kind in KINDS}
        self._entries = cache(index.entries)

    def resolve(self, kind: str, name: str) -> Resolution:
        if kind not in KINDS:
            raise CircKGError(f"The kind of name must be one of {', '.join(KINDS)}; not {kind!r}.")
        if len(name) > MAX_NAME_LENGTH:
            raise CircKGError(f"A name can have up to {MAX_NAME_LENGTH} characters: {name[:40]}…")
        if name.startswith(LOCAL_PREFIX) and self.index.get(f"{kind} name", name):
            return Resolution(name, "id")
        if kind == "circrna":
            return self.circrna(Mention(name))
        return (
            self.disease(name)
            if kind == "disease"
            else self.mirna(name)
            if kind == "mirna"
            else self.gene(name)
        )

    def circrna(self, mention: Mention) -> Resolution:
        return self.ruling("circrna", *self._circrna_names(mention)) or self.circrnas.resolve(mention)

    def disease(self, name: str, xref: str = "") -> Resolution:
        return self.ruling("disease", name, xref) or self.diseases.in_row(name, xref)

    def mirna(self, name: str, form: Form | None = None) -> Resolution:
        return self.ruling("mirna", name) or self.mirnas.resolve(name, form)

    def gene(self, name: str, xref: str = "", chromosome: str = "", *, lncrna: bool = False) -> Resolution:
        ruling = self.ruling("gene", name)
        return ruling or self.genes.by_id(xref) or self.genes.resolve(name, chromosome, lncrna=lncrna)

    def name(self, kind: str, id_: str) -> str | None:
        if kind == "circrna" and id_.startswith("circbase:"):
            return id_.removeprefix("circbase:")
        return self.index.one(f"{kind} name", id_)

    def suggestions(self, kind: str, name: str) -> list[str]:
        """Ids whose names are close to this one. Nothing is ever loaded on their strength."""
        key, space = KINDS[kind]
        entries = self._entries(space)
        close = process.extract(
            key(name), [entry[0] for entry in entries], scorer=fuzz.ratio, limit=20, score_cutoff=75
        )
        ids = [entries[place][1] for _, _, place in close]
        return list(dict.fromkeys([*(self.circrnas.isoforms(name) if kind == "circrna" else []), *ids]))[
            :SUGGESTIONS
        ]

    def learn(self, mentions: Iterable[Mention]) -> None:
        """A row that the user has ruled on teaches nothing, since the ruling says that it is wrong."""
        self.circrnas.learn(
            mention for mention in mentions if not self.ruling("circrna", *self._circrna_names(mention))
        )

    def follow(self, overrides: Iterable[Override], kinds: Iterable[str] = KINDS) -> None:
        for override in overrides:
            if override.kind not in KINDS:
                raise InputError(override.file, f"the kind must be one of {', '.join(KINDS)}", override.row)
            if override.kind in kinds:
                ruling = self._target(override)
                if (
                    self._overrides[override.kind].setdefault(KINDS[override.kind][0](override.name), ruling)
                    != ruling
                ):
                    raise InputError(
                        override.file, f"an earlier row gives {override.name!r} another id", override.row
                    )

    def _target(self, override: Override) -> Resolution:
        if override.id.lower() == KEEP_APART:
            return Resolution(
                local_id(override.kind, squeezed(plain(override.name)), override.name), OVERRIDE
            )
        if override.kind == "circrna":
            found = self.circrnas.resolve(Mention(override.id)) if circbase_id(override.id) else None
        elif override.kind == "mirna":
            found = self.mirnas.resolve(override.id)
        else:
            found = (self.diseases if override.kind == "disease" else self.genes).by_id(override.id)
        if found and found.id:
            return Resolution(found.id, OVERRIDE)
        cause = f"{override.id!r} is not the id of a known {override.kind}; write {KEEP_APART} to keep a name apart"
        raise InputError(override.file, cause, override.row)

    def _circrna_names(self, mention: Mention) -> list[str]:
        if not self._overrides["circrna"]:
            return []
        # A ruling on a synonym must not move a row that goes by a circBase id.
        synonyms = [] if circbase_id(mention.name) else split_names(mention.synonyms)
        return [mention.name, *split_names(mention.name), *synonyms]

    def ruling(self, kind: str, *names: str) -> Resolution | None:
        rulings = self._overrides[kind]
        keys = (KINDS[kind][0](name) for name in names if name and rulings)
        return next((rulings[key] for key in keys if key in rulings), None)
