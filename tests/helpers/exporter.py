"""A mock Lustre exporter on loopback: exporter.py PORT_FILE [CERTIFICATE KEY].

Its OST writes 1 MB/s. It fails while the current folder has a file `dead`, and logs each
request to `requests`. The first part of the path chooses other faults.
"""

import http.server
import ssl
import sys
import time
from pathlib import Path

STARTED_S = time.time()


def metrics() -> str:
    elapsed_s = time.time() - STARTED_S
    ost = 'component="ost",target="fs-OST0000"'
    return (
        "# TYPE lustre_write_bytes_total counter\n"
        f"lustre_write_bytes_total{{{ost}}} {int(elapsed_s * 1e6)}\n"
        'lustre_write_bytes_total{component="client",target="fs-ffff8800"} 5e+08\n'
        f'lustre_job_write_bytes_total{{{ost},jobid="7"}} {int(elapsed_s * 1e6)}\n'
        f"lustre_free_kibibytes{{{ost}}} 50000\n"
        f"lustre_capacity_kibibytes{{{ost}}} 1e+06\n"
        'lustre_stats_total{component="mdt",operation="open",target="fs-MDT0000"} '
        f"{int(elapsed_s * 1000)}\n"
    )


class Handler(http.server.BaseHTTPRequestHandler):
    def answer(self, status: int, body: str, length: int = 0) -> None:
        self.send_response(status)
        self.send_header("Content-Type", "text/plain; version=0.0.4")
        self.send_header("Content-Length", str(length or len(body)))
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(body.encode())

    def do_GET(self) -> None:
        credentials = self.headers.get("Authorization")
        topic = self.path.split("/")[1]
        with Path("requests").open("a") as log:
            print(self.path, file=log)
        if Path("dead").exists():
            self.answer(500, "")
        elif topic == "private" and credentials != "Bearer open-sesame":
            self.answer(401, f'{{"error": "{credentials} is wrong"}}')
        elif topic == "redirect":
            self.answer(302, "")
        elif topic == "hang":
            time.sleep(600)
        elif topic == "cut":
            self.answer(200, metrics(), 9999)
        elif topic == "endless":
            self.answer(200, "", 1 << 40)
            while True:
                self.wfile.write(b"#" * 65535 + b"\n")
        else:
            self.answer(200, metrics())


def main() -> None:
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    if sys.argv[2:]:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(sys.argv[2], sys.argv[3])
        server.socket = context.wrap_socket(server.socket, server_side=True)
    Path(sys.argv[1]).write_text(f"{server.server_port}\n")
    server.serve_forever()


if __name__ == "__main__":
    main()
