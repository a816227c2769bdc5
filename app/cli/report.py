"""What a command prints."""

import shlex
import sys
from collections.abc import Iterator, Mapping
from typing import Any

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
    if command == "explain" and form == "table":
        print(
            f"{details['circrna_id']} and {details['disease_id']}: {details['model']} scores {details['score']:.4g}\n"
        )
        for _, rows in result.groupby("kind"):
            print(render(rows.drop(columns="kind").dropna(axis=1).round(4), form))
    elif "output" in details:
        print(f"Wrote {len(result):,} rows to {details['output']}", file=sys.stderr)
    else:
        sys.stdout.write(render(result, form))
    if command == "predict":
        sys.stdout.flush()
        print("", *_about_list(details), sep="\n", file=sys.stderr)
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
        print("", *_about_job(details["job"]), sep="\n", file=aside)
    if "differences" in details:
        aside.write(
            "\nThe gain is over the second run, with its 95% interval.\n\n" + table("differences", "")
        )
    if command == "demo":
        circkg = shlex.join([sys.argv[0], "--home", details["workspace"]])
        print(
            f"\nTo query it:\n  {circkg} query top_predictions --param disease={result['disease_id'][0]}",
            file=aside,
        )
        print(f"To open it in the explorer:\n  {circkg} serve", file=aside)
    sys.stdout.flush()


def _about_job(job: Mapping[str, Any]) -> Iterator[str]:
    if job["started"]:
        yield f"Last run: {job['state']}, started {job['started']}. {printable(job['message'])}".rstrip()
    if job["failures"] and job["state"] != "running":
        yield f"{job['failures']} run(s) in a row went wrong. Last success: {job['last_success'] or 'never'}."
    yield from map(printable, job["held"])
    if job["cron"]:
        yield f"Schedule, while `circkg serve` runs: {job['cron']}" + f"; next due {job['next']}" * bool(
            job["next"]
        )
    else:
        yield "No schedule is set."


def _about_list(about: Mapping[str, Any]) -> Iterator[str]:
    if about["newest_pmid"]:
        yield f"New means not reported up to PMID {about['newest_pmid']}, the newest circRNA paper in the data."
    if about["horizon_papers"]:
        yield f"The probability is that of being reported within the next {about['horizon_papers']} circRNA papers."
    if "disease_papers" in about:
        yield f"This disease has {about['disease_papers']} circRNA paper(s)."
    if about.get("measured_pairs"):
        yield (
            f"For a {about['like']}, {about['hits_at_100']:.0%} of {about['measured_pairs']:.0f} later reports "
            "were in the top 100."
        )
    if about.get("generic"):
        yield (
            f"By score, the list is essentially generic: {about['generic_share']:.0%} of its top 100 would be there "
            "for any disease. --sort specific shows what is particular to this one."
        )
