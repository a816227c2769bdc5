"""A publisher's web server on loopback."""

import hashlib
import threading
from collections import defaultdict
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from circkg.ingest.sources.registry import PUBLISHERS

ALL_OFF = {key: "" for publisher in PUBLISHERS.values() for key in publisher.downloads}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site, name = self.server, self.path.lstrip("/")
        fault = site.faults[name].pop(0) if site.faults[name] else None
        content = site.files.get(name)
        tag = f'"{hashlib.sha256(content or b"").hexdigest()}"'
        status = 304 if self.headers["If-None-Match"] == tag else 200
        status = 404 if content is None else 503 if fault == "busy" else status
        site.log.append((name, status))
        if fault == "silent":
            site.closing.wait(2)
            return
        self.send_response(status)
        self.send_header("ETag", tag)
        if fault != "cut without length":
            self.send_header("Content-Length", str(len(content) if status == 200 else 0))
        self.end_headers()
        if status == 200:
            self.wfile.write(content[:-3] if fault else content)

    def log_message(self, *arguments):
        pass


@contextmanager
def serving(files):
    """`files` maps paths to bytes. `faults[path]` lists what goes wrong with its next requests."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as site:
        site.files, site.faults, site.log, site.closing = files, defaultdict(list), [], threading.Event()
        site.url = f"http://127.0.0.1:{site.server_port}"
        threading.Thread(target=site.serve_forever, args=[0.02], daemon=True).start()
        yield site
        site.closing.set()
        site.shutdown()
