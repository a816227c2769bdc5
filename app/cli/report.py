"""What a command prints."""

import shlex
import sys

import pandas as pd

from circkg.render import printable, render


def report(command: str, result: pd.DataFrame, form: str) -> None:
    """In a format for programs, standard output holds the one table, and the rest goes to standard error."""
    aside = sys.stdout if form == "table" else sys.stderr
    details = result.attrs

    def table(name: str, otherwise: str) -> str:
        return render(pd.DataFrame(details[name]), "table") if details[name] else f"{otherwise}\n"

    if command == "demo":
        print("Top candidates. The data is SYNTHETIC: none of this is a finding.\n", file=aside)
    if command == "run":
        print(table("sources", ""), table("changes", "Nothing changed in the graph."), sep="\n", file=aside)
    sys.stdout.write(render(result, form))
    if command == "ingest":
        aside.write("\n" + table("changes", "Nothing changed in the graph."))
    if command == "evaluate":
        metrics = pd.DataFrame(details["metrics"])
        shown = ["subset", "model", "direction", "pairs", "auc", "mrr", "hits_at_100", "median_rank"]
        if form == "table":
            aside.write("\n" + render(metrics.loc[metrics["subset"] != "all", shown].round(4), form))
        aside.write(
            "\n" + "".join(f"{name}: {printable(str(value))}\n" for name, value in details["facts"].items())
        )
        aside.write(f"The report, with intervals and plots, is {details['folder']}/report.html\n")
    if command == "status":
        aside.write(f"\nWorkspace: {details['workspace']}\nGraph: {details['graph']}\n\n")
        aside.write(table("runs", "No model has been trained."))
    if command == "demo":
        circkg = shlex.join([sys.argv[0], "--home", details["workspace"]])
        print(f"\nTry next:\n  {circkg} status\n  {circkg} query top_predictions "
              f"--param disease={result['disease_id'][0]}", file=aside)  # fmt: skip
    sys.stdout.flush()
