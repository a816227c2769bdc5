"""The record of the last ingest: the parts, the build made from them, and the account of their rows."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from pathlib import Path

import pandas as pd

from circkg.core.build import Build, TableStore
from circkg.core.errors import CircKGError
from circkg.core.storage import keep_only, read_record, write_record
from circkg.ingest.names.index import NameIndex
from circkg.ingest.names.overrides import overrides_file, read_overrides
from circkg.ingest.names.resolver import Resolver
from circkg.ingest.parts import Part, Parts
from circkg.workspace import Workspace

INGEST_RECORD = "ingest.json"


@dataclass(frozen=True)
class Held:
    """A source's new parts, which wait until the user accepts them."""

    parts: list[Part]
    reason: str


@dataclass(frozen=True)
class Ingested:
    workspace: Workspace
    parts: Parts
    build: Build
    # A digest of all that the build was made from; empty before the first ingest.
    inputs: str
    accounts: dict[str, dict[str, int | None]]
    held: dict[str, Held]

    @classmethod
    def read(cls, workspace: Workspace) -> Ingested:
        record = read_record(workspace.home / INGEST_RECORD)
        parts = {part.name: part for part in (Part(**fields) for fields in record.get("parts", []))}
        build = Build(TableStore(workspace.folder("tables")), record.get("tables", {}))
        return cls(
            workspace,
            Parts(workspace.folder("parts"), parts),
            build,
            record.get("inputs", ""),
            record.get("accounts", {}),
            {
                source: Held([Part(**fields) for fields in held["parts"]], held["reason"])
                for source, held in record.get("held", {}).items()
            },
        )

    def write(self) -> None:
        parts = [asdict(part) for part in self.parts.by_name.values()]
        record = {
            "inputs": self.inputs,
            "parts": parts,
            "tables": self.build.digests,
            "accounts": self.accounts,
            "held": {source: asdict(held) for source, held in self.held.items()},
        }
        write_record(self.workspace.home / INGEST_RECORD, record)

    @property
    def waiting(self) -> list[Part]:
        return [part for held in self.held.values() for part in held.parts]

    def delete_the_rest(self) -> None:
        """Of the parts, tables and name indexes, all that this record does not name."""
        keep_only(
            self.parts.folder,
            [self.parts.path(part) for part in (*self.parts.by_name.values(), *self.waiting)],
        )
        keep_only(self.index_path.parent, [self.index_path])
        self.build.store.keep_only(self.build.digests.values())

    @property
    def index_path(self) -> Path:
        return self.workspace.folder("names") / f"{self.inputs}.sqlite"

    def resolver(self, index: NameIndex | None = None) -> Resolver:
        """It follows the override file as it is now, even if the graph does not yet."""
        if not self.inputs:
            raise CircKGError(
                f"Nothing is loaded in {self.workspace.home}. Start with `circkg run` or `circkg demo`."
            )
        resolver = Resolver(index or NameIndex(self.index_path))
        resolver.follow(list(read_overrides(overrides_file(self.workspace.home))))
        return resolver

    def by_source(self) -> pd.DataFrame:
        """`resolved` is the share of loaded rows in which every name got a public id."""
        rows = []
        for source, parts in self.parts.by_source().items():
            accounts = [self.accounts[part.name] for part in parts]
            named = [account for account in accounts if account["resolved"] is not None]
            loaded, listed = (sum(account[key] or 0 for account in accounts) for key in ("loaded", "listed"))
            resolved, out_of = (sum(account[key] or 0 for account in named) for key in ("resolved", "loaded"))
            rows.append(
                (
                    source,
                    sum(part.rows for part in parts),
                    loaded,
                    listed,
                    round(resolved / out_of, 4) if out_of else None,
                )
            )
        return pd.DataFrame(rows, columns=["source", "read", "loaded", "rejected", "resolved"])
