"""The commands and their options. Nothing heavy is imported here, so `--help` answers at once."""

import argparse
import json
import re
from argparse import SUPPRESS, ArgumentParser

PROTOCOLS = ("time", "new-circrna", "new-disease", "balanced", "published")
FORMATS = ("table", "tsv", "csv", "json")
EXIT_CODES = (
    "Exit codes: 0 done; 1 failed; 2 wrong usage; 3 done, but a release or a model is held back; "
    "4 done, but a download failed; 75 another run is at work; 130 interrupted."
)


class Version(argparse.Action):
    def __call__(self, parser: ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"circkg {version('circkg')}")
        parser.exit()


def parameter(text: str) -> tuple[str, object]:
    """`K=V`. V is JSON where it can be read as JSON, and text otherwise."""
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    try:
        return name, json.loads(value, parse_constant=str)
    except ValueError:
        return name, value


def column_names(text: str) -> list[tuple[str, str]]:
    pairs = [pair.partition("=") for pair in re.split(r",(?=\s*\w+=)", text)]
    if not all(equals and header.strip() for _, equals, header in pairs):
        raise argparse.ArgumentTypeError(f"{text!r} is not like circrna=HEADER,disease=HEADER")
    return [(field.strip().lower(), header.strip()) for field, _, header in pairs]


def make_parser() -> ArgumentParser:
    """An option that is not given is left out, so that the API's defaults are the only ones."""
    common = ArgumentParser(add_help=False, argument_default=SUPPRESS)
    common.add_argument(
        "--home", metavar="DIR", help="the workspace (default: CIRCKG_HOME, or your data folder)"
    )
    common.add_argument("--format", choices=FORMATS, help="how to print the result (default: table)")
    common.add_argument("-q", "--quiet", action="store_true", help="show warnings, but no progress")
    fitting = ArgumentParser(add_help=False, argument_default=SUPPRESS)
    fitting.add_argument("--device", choices=("auto", "cpu", "cuda"), help="where to fit (default: auto)")
    fitting.add_argument("--seed", type=int, metavar="N", help="the random seed (default: 0)")
    asking = ArgumentParser(add_help=False, argument_default=SUPPRESS)
    asking.add_argument("--model", metavar="NAME", help="a trained model (default: ranker)")
    asking.add_argument("--run", metavar="RUN", help="answer as this run did in its time (see `circkg runs`)")
    reading = ArgumentParser(add_help=False, argument_default=SUPPRESS)
    reading.add_argument(
        "--columns",
        type=column_names,
        action="extend",
        metavar="FIELD=HEADER,…",
        help="your table's headers, such as circrna=RNA,disease=Phenotype or chromosome=1,start=2,end=3",
    )
    reading.add_argument("--sheet", help="the sheet to read, where a workbook has several tables")

    parser = ArgumentParser(
        "circkg",
        description="A circRNA-disease knowledge graph in Neo4j, with link prediction.",
        epilog="Start with `circkg demo`. Set NEO4J_URI to use your own Neo4j instead of a private one.",
        parents=[common],
    )
    parser.add_argument("--version", action=Version, nargs=0, default=SUPPRESS, help="show the version")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, *parents: ArgumentParser) -> ArgumentParser:
        return commands.add_parser(
            name, help=summary, description=summary, parents=[*parents, common], argument_default=SUPPRESS
        )

    demo = command("demo", "Run the whole job on a synthetic release, in a workspace of its own", fitting)
    demo.add_argument("--size", type=float, help="1 is the real sources' size (default: 0.01)")

    run = command("run", "Download (or read a folder), ingest, train, evaluate and publish", fitting)
    run.epilog = EXIT_CODES
    run.add_argument("--data", metavar="DIR", help="read the sources from this folder instead of downloading")

    ingest = command("ingest", "Bring the graph up to date with these files; other parts stay", reading)
    ingest.add_argument(
        "files", nargs="*", default=[], metavar="FILE", help="a source's file, or your own evidence"
    )
    ingest.add_argument("--data", metavar="DIR", help="every source file under this folder")
    ingest.add_argument("--download", action="store_true", help="fetch what the publishers offer openly")
    ingest.add_argument("--name", help="the source name of your own table (default: the file's)")
    ingest.add_argument("--remove", action="append", metavar="SOURCE", help="retract a source or one part")
    ingest.add_argument(
        "--accept", action="append", metavar="SOURCE", help="load a release that has lost many rows"
    )

    train = command(
        "train",
        "Export, fit, evaluate and publish; skipped when data, settings and seed are unchanged",
        fitting,
    )
    train.add_argument(
        "--model", action="extend", nargs="+", metavar="NAME", help="default: those in the settings"
    )

    evaluate = command("evaluate", "Grade models on held-out pairs, beside popularity", fitting, reading)
    evaluate.add_argument("--protocol", choices=PROTOCOLS, help="how pairs are held out (default: time)")
    evaluate.add_argument(
        "--model", action="extend", nargs="+", metavar="NAME", help="default: those in the settings"
    )
    evaluate.add_argument(
        "--cutoff", type=int, metavar="PMID", help="for time: the first paper to hide (default: 32000000)"
    )
    evaluate.add_argument("--folds", type=int, metavar="N", help="for the other protocols (default: 5)")
    evaluate.add_argument("--dataset", metavar="FILE", help="take the circRNA-disease pairs from this file")
    evaluate.add_argument("--scores", metavar="FILE", help="grade a table of circrna, disease and score")
    evaluate.add_argument("--snapshot", metavar="DIR", help="a saved snapshot, in place of Neo4j")
    evaluate.add_argument(
        "--output", metavar="DIR", help="for the report and the splits (default: in the workspace)"
    )
    evaluate.add_argument("--jobs", type=int, metavar="N", help="folds at once (default: one to a core)")
    evaluate.add_argument("--cluster", metavar="ADDRESS", help="run the folds through this Dask scheduler")

    predict = command(
        "predict", "Rank a disease's circRNAs, a circRNA's diseases or your own list", reading, asking
    )
    predict.add_argument("--input", metavar="FILE", help="your own names, loci or a caller's output")
    predict.add_argument("--build", metavar="hg19|hg38", help="of its loci (default: by counting matches)")
    predict.add_argument(
        "--base", type=int, choices=(0, 1), help="their first base (default: by counting matches)"
    )
    predict.add_argument("--output", metavar="FILE", help="write a .xlsx, .tsv, .csv or .json file")
    predict.add_argument("--disease", metavar="NAME", help="a name, an abbreviation or a MeSH id")
    predict.add_argument("--circrna", metavar="NAME", help="a name, an id or a locus")
    predict.add_argument(
        "--top",
        type=int,
        metavar="N",
        help="how many (default: 20; with --input every row, or 3 diseases for each)",
    )
    predict.add_argument(
        "--sort", choices=("score", "specific"), help="specific: by the part particular to the disease"
    )
    predict.add_argument("--unreported", action="store_true", help="only circRNAs that no paper has reported")
    predict.add_argument("--detected", action="store_true", help="only circRNAs detected in blood exosomes")

    explain = command(
        "explain", "Show what a pair's score is made of, and the paths and papers behind it", asking
    )
    explain.add_argument("circrna", metavar="CIRCRNA")
    explain.add_argument("disease", metavar="DISEASE")

    resolve = command("resolve", "Give each name's id, and the rule that found it")
    resolve.add_argument("kind", type=str.lower, choices=("circrna", "disease", "mirna", "gene"))
    resolve.add_argument("names", nargs="+", metavar="NAME")

    query = command("query", "Run read-only Cypher, or a named query")
    query.add_argument("cypher", metavar="CYPHER|NAME")
    query.add_argument(
        "--param", dest="params", type=parameter, action="append", metavar="K=V", help="a parameter"
    )

    command("status", "Show the sources' releases and counts, the graph's state, the models and the last run")

    runs = command(
        "runs", "List, compare, pin or roll back the models' runs, or show their confirmed predictions"
    )
    runs.add_argument(
        "action",
        nargs="?",
        default="list",
        choices=("list", "compare", "confirmed", "rollback", "pin", "unpin"),
    )
    runs.add_argument(
        "names",
        nargs="*",
        default=[],
        metavar="RUN",
        help="an id or its start. compare takes two, or one to set against the run in service; "
        "rollback takes the run to put in service, or goes one back",
    )
    runs.add_argument(
        "--model", metavar="NAME", help="only this model's (default: all; for rollback, ranker)"
    )

    backup = command("backup", "Write the workspace and its private Neo4j to one file")
    backup.add_argument("file", metavar="FILE", help="a new ZIP file")
    restore = command("restore", "Fill an empty workspace from a backup")
    restore.add_argument("file", metavar="FILE", help="what `circkg backup` wrote")

    export = command("export", "Write the graph for another tool")
    export.add_argument("form", choices=("npz", "parquet", "pyg", "pykeen", "graphml"))
    export.add_argument("--output", metavar="DIR", required=True, help="a new folder")
    export.add_argument("--circrna", metavar="NAME", help="for graphml: the centre of the neighbourhood")
    export.add_argument("--disease", metavar="NAME", help="likewise")

    serve = command("serve", "Open the explorer and the HTTP API, and run the job on its schedule")
    serve.add_argument("--port", type=int, metavar="N", help="default: 8642")
    serve.add_argument("--host", help="default: 127.0.0.1; any other address needs a token")

    db = command("db", "Start or stop the private Neo4j, or show how to connect to it")
    db.add_argument("action", choices=("start", "stop", "url"))
    return parser
