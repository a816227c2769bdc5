"""The schedule, and how a run's end is made known."""

import datetime
import shutil
import time
from dataclasses import replace

import pandas as pd
import pytest
from builds import command, quick, write_files
from playwright.sync_api import expect
from publisher import ALL_OFF, serving
from serving import eventually, served

from circkg import CircKG
from circkg.job import FAILED, SUCCEEDED, Job, last_job, record_job, run_job
from circkg.schedule import next_due
from circkg.settings import ScheduleSettings


@pytest.fixture
def berlin():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    ("cron", "ended", "failures", "due"),
    [
        ("0 3 * * *", "2026-01-05T03:20+01:00", 0, "2026-01-06T03:00+01:00"),
        ("@weekly", "2026-01-05T03:20+01:00", 0, "2026-01-11T00:00+01:00"),
        ("0 3 * * *", "2026-01-05T03:20+01:00", 1, "2026-01-05T03:30+01:00"),
        ("0 3 * * *", "2026-01-05T03:20+01:00", 3, "2026-01-05T04:00+01:00"),
        ("0 3 * * *", "2026-01-05T03:20+01:00", 4, "2026-01-06T03:00+01:00"),
        ("0 3 * * *", "2026-01-06T03:20+01:00", 5, "2026-01-06T03:30+01:00"),
        ("0 3 * * *", "2026-01-05T02:55+01:00", 1, "2026-01-05T03:00+01:00"),
        ("30 2 * * *", "2026-10-25T02:31+02:00", 0, "2026-10-26T02:30+01:00"),
        ("30 2 * * *", "2026-10-25T02:10+01:00", 0, "2026-10-26T02:30+01:00"),
        ("30 2 * * *", "2026-03-28T02:31+01:00", 0, "2026-03-29T03:30+02:00"),
    ],
)
def test_when_the_next_run_is_due(berlin, cron, ended, failures, due):
    job = Job(FAILED if failures else SUCCEEDED, ended, ended, failures=failures)
    assert next_due(ScheduleSettings(cron=cron), job) == datetime.datetime.fromisoformat(due).timestamp()


def test_missed_runs_are_made_up_once_and_a_failure_shows_and_is_retried(kg, release, tmp_path, http, page):
    data = shutil.copytree(release, tmp_path / "data")
    # Half a year from now, so that it does not come due during the test.
    cron = f"0 0 1 {(datetime.date.today().month + 5) % 12 + 1} *"
    kg = quick(
        kg.workspace.home, f'[schedule]\ncron = "{cron}"\ndata = "{data}"\nretries = 9\nretry_minutes = 0.02'
    )
    kg.run(data)
    years_ago = "2020-01-01T00:00:00+00:00"
    record_job(kg.workspace, replace(last_job(kg.workspace), started=years_ago, finished=years_ago))
    before, best = (
        kg.predict("Synthetic Disease 1", model="katz")["circrna_id"].tolist(),
        {"disease": "Synthetic Disease 1", "model": "katz", "top": 20},
    )
    write_files(
        data, {"lab.csv": f"circRNA,disease\n{before[0]},Synthetic Disease 1\n", "cut.gz": b"\x1f\x8b\x08"}
    )

    with served(kg.workspace.home) as site:

        def listed():
            return [
                row["circrna_id"] for row in http.get(f"{site}api/predictions", params=best).json()["rows"]
            ]

        assert eventually(
            lambda: (last_job(kg.workspace).state, last_job(kg.workspace).failures) == (FAILED, 3)
        )
        health = http.get(f"{site}health")
        assert (health.status_code, health.json()["status"], listed()) == (503, "failed", before)
        page.goto(site)
        expect(page.locator("#job")).to_contain_text("cut.gz: is cut off")
        assert "Last run: failed" in command(kg.workspace.home, "status").stdout

        (data / "cut.gz").unlink()
        assert eventually(lambda: http.get(f"{site}health").json()["state"] == SUCCEEDED)
        job = http.get(f"{site}api/job").json()
        assert before[0] not in listed()
        assert (job["failures"], job["next"] > job["finished"]) == (0, True)
        page.goto(f"{site}#/about")
        expect(page.get_by_text("replaced")).to_be_visible()
        expect(page.locator("#job")).to_be_hidden()
        time.sleep(1.5)
        assert http.get(f"{site}api/job").json() == job


def test_a_run_that_hangs_is_stopped(kg, release, http):
    settings = f'[schedule]\ncron = "@monthly"\ndata = "{release}"\nlimit_hours = 0.0005'
    with (kg := quick(kg.workspace.home, settings)).workspace.writing(), served(kg.workspace.home) as site:
        assert eventually(lambda: "was stopped after" in http.get(f"{site}api/job").json()["message"])


def test_a_second_run_at_once_is_refused(tmp_path):
    def second():
        assert command(tmp_path, "run", "--data", tmp_path).returncode == 75
        assert CircKG(tmp_path).status().attrs["job"]["state"] == "running"
        table = pd.DataFrame()
        table.attrs = {"held": [], "not_downloaded": []}
        return table

    run_job(CircKG(tmp_path).workspace, second)
    assert last_job(CircKG(tmp_path).workspace).state == SUCCEEDED


def test_a_failed_download_has_its_own_exit_code_and_counts_for_a_retry(kg, release):
    with serving({}) as site:
        addresses = "".join(
            f'{key} = "{address}"\n' for key, address in (ALL_OFF | {"hmdd": f"{site.url}/gone"}).items()
        )
        kg = quick(kg.workspace.home, f"[download.addresses]\n{addresses}")
        kg.ingest(data=release)
        assert command(kg.workspace.home, "run").returncode == 4
    job = kg.status().attrs["job"]
    assert (job["state"], job["message"], job["failures"]) == ("incomplete", "Could not download hmdd.", 1)
    assert len(kg.predict("Synthetic Disease 1", model="katz")) == 20
