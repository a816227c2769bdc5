import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from circkg.core.build import TableStore, canonical
from circkg.core.difference import difference
from circkg.core.schema import EXPRESSED_IN

IDS = st.sampled_from(["a", "b", "c", "é", "Z"])
VALUES = st.fixed_dictionaries(
    {
        "mean": st.sampled_from([None, 0.0, 1.5]),
        "frequency": st.just(1.0),
        "values": st.none() | st.lists(st.sampled_from([0.0, 2.0]), max_size=2),
        "source": st.sampled_from([None, "x"]),
    }
)
EDGES = st.dictionaries(st.tuples(IDS, IDS), VALUES)


def table(edges):
    rows = [{"start": start, "end": end, **values} for (start, end), values in edges.items()]
    return canonical(EXPRESSED_IN, pa.Table.from_pylist(rows, EXPRESSED_IN.schema))


def as_edges(table):
    return {(row.pop("start"), row.pop("end")): row for row in table.to_pylist()}


@given(EDGES, EDGES)
def test_the_difference_is_exactly_what_differs(old, new):
    found = difference(EXPRESSED_IN, table(old), table(new))
    assert as_edges(found.added) == {key: new[key] for key in new.keys() - old.keys()}
    assert as_edges(found.changed) == {
        key: new[key] for key in new.keys() & old.keys() if new[key] != old[key]
    }
    assert as_edges(found.retracted).keys() == old.keys() - new.keys()


@given(edges=EDGES)
def test_row_order_does_not_change_a_digest(tmp_path, edges):
    store = TableStore(tmp_path)
    assert store.put(table(edges)) == store.put(table(dict(reversed(edges.items()))))


def test_a_table_is_made_again_only_when_its_inputs_change(tmp_path):
    made = []
    for inputs in ("one", "one", "two"):
        TableStore(tmp_path).made_from(inputs, lambda inputs=inputs: made.append(inputs) or table({}))
    assert made == ["one", "two"]
