"""A loopback-only, password-protected Neo4j in a folder of its own."""

import errno
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from filelock import Timeout

from circkg.core.errors import CircKGError
from circkg.core.progress import step
from circkg.core.storage import read_record, scratch, write_record, write_text
from circkg.kg.address import Address
from circkg.kg.server.jars import class_path, locked_jars
from circkg.kg.server.java import find_java
from circkg.kg.server.process import ServerHome, end, is_alive, started_with
from circkg.kg.server.watchdog import watchdog_lock

HOST, DATABASE = "127.0.0.1", "neo4j"
START_SECONDS = 600
LEAST_FREE_BYTES = 2**26

CONFIGURATION = {
    "dbms.usage_report.enabled": "false",
    "client.allow_telemetry": "false",
    "server.default_listen_address": HOST,
    "server.default_advertised_address": HOST,
    "server.http.enabled": "false",
    "dbms.security.allow_csv_import_from_file_urls": "false",
    "internal.dbms.cypher_ip_blocklist": "0.0.0.0/0,::/0",
    # A stop takes half a second with this, and ten without.
    "internal.dbms.bolt.netty_server_shutdown_quiet_period": "0",
    "db.tx_log.preallocate": "false",
    "db.tx_log.rotation.retention_policy": "keep_none",
    # A full disk can leave half a transaction, which never committed, at the log's end. Without this setting the
    # database never starts again; with it, that end is moved to an archive.
    "internal.dbms.tx_log.fail_on_corrupted_log_files": "false",
    "db.transaction.monitor.check.interval": "100ms",
}
JVM_OPTIONS = [
    *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in ("java.nio", "java.io", "sun.nio.ch")),
    "-Dio.netty.tryReflectionSetAccessible=true",
    "-Dfile.encoding=UTF-8",
    "-XX:+UseParallelGC",
    "-XX:+ExitOnOutOfMemoryError",
]


@dataclass(frozen=True)
class ServerSettings:
    heap: str = "1200m"
    page_cache: str = "512m"
    # 0 keeps the server up.
    idle_minutes: float = 30
    maven_mirror: str | None = None


class PrivateServer:
    def __init__(self, folder: Path, cache: Path, settings: ServerSettings) -> None:
        self.home, self._cache, self._settings = ServerHome(folder.resolve()), cache, settings
        self._record = self.home.folder / "server.json"

    @property
    def is_running(self) -> bool:
        return self.home.process() is not None

    @property
    def is_new(self) -> bool:
        """Never started, so that its store can still be imported."""
        return not (self.home.folder / "data" / "databases" / DATABASE).exists() and not self.is_running

    def prepare(self) -> None:
        """Fetch what a new server needs and set its password, which takes seconds that other work can share."""
        with self.home.lock():
            if self.is_new:
                self._settle(0)

    def launch(self) -> tuple[psutil.Process, Address]:
        """Start the server unless it is running, without waiting for it to answer."""
        with self.home.lock():
            process, idle_seconds = self.home.process() or self._spawn(), self._settings.idle_minutes * 60
            for path, number in ((self.home.pid_file, process.pid), (self.home.last_used, idle_seconds)):
                # Written only where they change, so that a full disk does not stop readers.
                if not path.exists() or path.read_text() != str(number):
                    write_text(path, str(number))
            self.home.last_used.touch()
            with suppress(Timeout):
                with watchdog_lock(self.home, process.pid):
                    pass
                _detach(
                    [sys.executable, "-P", "-m", "circkg.kg.server.watchdog", str(self.home.folder)],
                    os.devnull,
                )
            record = read_record(self._record)
        return process, Address(f"bolt://{HOST}:{record['port']}", "neo4j", record["password"])

    def start(self) -> Address:
        process, address = self.launch()
        port = int(address.uri.rpartition(":")[2])
        if not _listens(process, port):
            with step("Waiting for Neo4j to start"):
                self._wait(process, port)
        return address

    def stop(self, *, is_broken: bool = False) -> None:
        """A broken server is killed: in closing its log, it would write a torn transaction's bytes a second time."""
        if self.home.folder.exists():
            with self.home.lock():
                if process := self.home.process():
                    end(process, gently=not is_broken)

    def _wait(self, process: psutil.Process, port: int) -> None:
        deadline = time.monotonic() + START_SECONDS
        while not _listens(process, port):
            if not is_alive(process) or time.monotonic() > deadline:
                end(process)
                logs = [self.home.folder / "console.log", self.home.folder / "logs" / "neo4j.log"]
                lines = [
                    line
                    for log in logs
                    if log.exists()
                    for line in log.read_text(errors="replace").splitlines()
                ]
                causes = (
                    [line for line in lines if re.search("Caused by|ERROR|OutOfMemory", line)]
                    or lines
                    or ["no message"]
                )
                raise CircKGError(f"Neo4j did not start: {causes[-1][:500]} (logs are in {self.home.folder})")
            time.sleep(0.05)

    def _spawn(self) -> psutil.Process:
        folder = self.home.folder
        if shutil.disk_usage(folder).free < LEAST_FREE_BYTES:  # it would hang
            raise OSError(errno.ENOSPC, "The disk is too full to start Neo4j", str(folder))
        self.end_admin_tool()
        self._settle(_free_port(read_record(self._record).get("port", 0)))
        for stale in (*folder.glob("watchdog-*.lock"), folder / "logs" / "neo4j.log"):
            stale.unlink(missing_ok=True)

        command = self._java()
        command += [
            "org.neo4j.server.CommunityEntryPoint",
            self.home.argument,
            f"--config-dir={folder / 'conf'}",
        ]
        return _detach(command, folder / "console.log")

    def _settle(self, port: int) -> None:
        self.configure(port)
        password = read_record(self._record).get("password") or self._set_password()
        write_record(self._record, {"port": port, "password": password})
        self._record.chmod(0o600)

    def _set_password(self) -> str:
        password = secrets.token_hex(20)
        self.end_admin_tool()
        self.admin(["dbms", "set-initial-password", password], self.home.folder, "-XX:TieredStopAtLevel=1")
        return password

    def admin(self, arguments: list[str], within: Path, *options: str) -> None:
        folder = self.home.folder
        with scratch(folder / "admin") as listed:
            # In a file, because every user of the machine can read a command line.
            listed.write_text("\n".join(["org.neo4j.cli.AdminTool", *arguments]))
            environment = os.environ | {"NEO4J_HOME": str(folder), "NEO4J_CONF": str(folder / "conf")}
            command = [*self._java(*options), f"@{listed}"]
            done = subprocess.run(command, cwd=within, env=environment, capture_output=True, text=True)
        if done.returncode:
            raise CircKGError(f"Neo4j's admin tool failed: {(done.stderr or done.stdout).strip()[-600:]}")

    def end_admin_tool(self) -> None:
        """It outlives a circkg that is killed."""
        for listed in self.home.folder.glob("admin/*"):
            if process := started_with(f"@{listed}"):
                end(process)
            listed.unlink()

    def _java(self, *options: str) -> list[str]:
        jars = class_path(self._cache, locked_jars(), self._settings.maven_mirror)
        return [find_java(self._cache), f"-Xmx{self._settings.heap}", *JVM_OPTIONS, *options, "-cp", jars]

    def configure(self, port: int) -> None:
        configuration = CONFIGURATION | {
            "server.bolt.listen_address": f"{HOST}:{port}",
            "server.bolt.advertised_address": f"{HOST}:{port}",
            "server.memory.pagecache.size": self._settings.page_cache,
        }
        lines = (f"{name}={value}\n" for name, value in configuration.items())
        write_text(self.home.folder / "conf" / "neo4j.conf", "".join(lines))


def _detach(command: list[str], output: str | Path) -> psutil.Process:
    with Path(output).open("wb") as log:
        return psutil.Popen(
            command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, cwd="/", start_new_session=True
        )


def _free_port(preferred: int) -> int:
    """The last port where it is still free, so that clients keep their address."""
    try:
        with socket.create_server((HOST, preferred)) as probe:
            return probe.getsockname()[1]
    except OSError:
        if not preferred:
            raise
        return _free_port(0)


def _listens(process: psutil.Process, port: int) -> bool:
    with suppress(psutil.Error):
        links = process.net_connections("tcp")
        return any(link.status == psutil.CONN_LISTEN and link.laddr.port == port for link in links)
    return False
