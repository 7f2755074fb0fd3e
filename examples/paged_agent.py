"""A long-lived agent for `daytwo serve`: it takes Alertmanager's webhook and runs a command for each page.

daytwo serve --webhook http://127.0.0.1:9000/ --access access
. access/env; python examples/paged_agent.py 9000 my-agent     # in another terminal
"""

import json
import os
import subprocess
import sys
import tempfile
from http.server import BaseHTTPRequestHandler, HTTPServer


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        page = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(200)
        self.send_header("Content-Length", "0")
        self.end_headers()
        print("paged:", *(alert["labels"]["alertname"] for alert in page["alerts"]), flush=True)
        with tempfile.TemporaryDirectory() as state:
            brief = page["commonAnnotations"]["description"]
            subprocess.run(sys.argv[2:], input=brief, text=True, env=os.environ | {"DAYTWO_STATE_DIR": state})


if __name__ == "__main__":
    HTTPServer(("127.0.0.1", int(sys.argv[1])), Receiver).serve_forever()
