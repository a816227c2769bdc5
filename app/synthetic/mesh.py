"""A world's diseases as MeSH descriptors, as wordy as NLM's own: about 10 kB to a record."""

from collections.abc import Iterator
from pathlib import Path

from circkg.synthetic.formats import NOTICE, created
from circkg.synthetic.world import MODULES, World

QUALIFIERS = 25
_DATE = "<DateCreated>\n    <Year>2000</Year>\n    <Month>01</Month>\n    <Day>01</Day>\n   </DateCreated>"
_QUALIFIER = """
   <AllowableQualifier>
    <QualifierReferredTo>
     <QualifierUI>Q9{0:05}</QualifierUI>
      <QualifierName>
      <String>synthetic qualifier {0}</String>
      </QualifierName>
    </QualifierReferredTo>
    <Abbreviation>S{0}</Abbreviation>
   </AllowableQualifier>"""
_TERM = f"""
    <Term ConceptPreferredTermYN="N" IsPermutedTermYN="N" LexicalTag="NON" RecordPreferredTermYN="N">
     <TermUI>T900000000</TermUI>
     <String>{{}}</String>
     {_DATE}
    </Term>"""
_RECORD = f"""<DescriptorRecord DescriptorClass="1">
  <DescriptorUI>{{id}}</DescriptorUI>
  <DescriptorName><String>{{name}}</String></DescriptorName>
  {_DATE}
  <AllowableQualifiersList>{"".join(map(_QUALIFIER.format, range(QUALIFIERS)))}
  </AllowableQualifiersList>
  <TreeNumberList><TreeNumber>{{tree}}</TreeNumber></TreeNumberList>
  <ConceptList><Concept PreferredConceptYN="Y"><TermList>{{terms}}</TermList></Concept></ConceptList>
</DescriptorRecord>
"""


def write_mesh(world: World, folder: Path) -> None:
    with created(folder / "desc.xml.gz") as stream:
        stream.write(
            f'<?xml version="1.0"?>\n<!-- {NOTICE} -->\n<DescriptorRecordSet LanguageCode="eng">\n'.encode()
        )
        for id_, name, term, tree in _headings(world):
            terms = [name, term, *(f"{term}, Form {letter}" for letter in "KLMNOPQ")]
            record = _RECORD.format(id=id_, name=name, tree=tree, terms="".join(map(_TERM.format, terms)))
            stream.write(record.encode())
        stream.write(b"</DescriptorRecordSet>\n")


def _headings(world: World) -> Iterator[tuple[str, str, str, str]]:
    """A root, a heading for each module, that module's diseases below it, and the rest of the thesaurus."""
    yield "D999999990", "Synthetic Diseases", "Synthetic Illnesses", "C99"
    for m in range(MODULES):
        yield f"D99999990{m}", f"Synthetic Group {m}", f"Synthetic Family {m}", f"C99.{m:03}"
    for d in world.diseases.itertuples():
        yield d.id, d.name, d.term, f"C99.{d.module:03}.{d.Index:03}"
    for n in range(world.other_headings):
        yield f"D98{n:07}", f"Synthetic Topic {n}", f"Synthetic Subject {n}", f"Z99.{n:03}"
