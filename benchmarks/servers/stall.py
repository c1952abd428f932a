"""stall.py PORT: serves site/, and stands still for one second."""

import sys
import time
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler


class Stalling(SimpleHTTPRequestHandler):
    """Stalls once, two seconds after its first request, which is within the timed load."""

    stall_at: float | None = None

    def log_message(self, format: str, *args: object) -> None:
        """Take the place of the log, which is written once for each request."""
        if Stalling.stall_at is None:
            Stalling.stall_at = time.monotonic() + 2
        elif time.monotonic() > Stalling.stall_at:
            Stalling.stall_at = float("inf")
            time.sleep(1)


HTTPServer.request_queue_size = 128
handler = partial(Stalling, directory="site")
HTTPServer(("127.0.0.1", int(sys.argv[1])), handler).serve_forever()
