"""What must be added, changed and retracted to turn one table into another."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from circkg.core.columns import distinct, pair_keys, positions, whole
from circkg.core.schema import TableType


@dataclass(frozen=True)
class Difference:
    added: pa.Table
    changed: pa.Table
    retracted: pa.Table

    @property
    def size(self) -> int:
        return len(self.added) + len(self.changed) + len(self.retracted)


def difference(kind: TableType, old: pa.Table, new: pa.Table) -> Difference:
    """Both tables must be canonical: sorted by key, with each key once."""
    if not len(old) or not len(new):
        return Difference(added=new, changed=new.slice(0, 0), retracted=old)
    ids = {key: distinct(old[key], new[key]) for key in kind.keys}
    old_keys, new_keys = (_keys(table, ids) for table in (old, new))
    twin = np.searchsorted(old_keys, new_keys).clip(max=len(old) - 1)
    stays = old_keys[twin] == new_keys
    twin = twin[stays]
    kept = np.zeros(len(old), bool)
    kept[twin] = True
    after = new.filter(stays)
    differs = np.zeros(len(after), bool)
    for name in set(new.column_names) - set(kind.keys):
        differs |= _unequal(whole(old[name]).take(twin), whole(after[name]))
    return Difference(added=new.filter(~stays), changed=after.filter(differs), retracted=old.filter(~kept))


def _keys(table: pa.Table, ids: dict[str, pa.Array]) -> NDArray[np.integer]:
    codes = [positions(table[key], among) for key, among in ids.items()]
    return codes[0] if len(codes) == 1 else pair_keys(*codes)


def _unequal(before: pa.Array, after: pa.Array) -> NDArray[np.bool_]:
    if not pa.types.is_list(before.type):
        one_is_null = pc.xor(before.is_null(), after.is_null())
        return pc.coalesce(pc.not_equal(before, after), one_is_null).to_numpy(zero_copy_only=False)
    unequal = _unequal(before.value_lengths(), after.value_lengths())
    same_length = np.flatnonzero(~unequal)
    before, after = before.take(same_length), after.take(same_length)
    owner = pc.list_parent_indices(before).to_numpy()
    unequal[same_length[owner[_unequal(before.flatten(), after.flatten())]]] = True
    return unequal
