"""Let whoever has a shell play the model of firm.py, and replay the replies later.

    relay.py run FOLDER FIRM [firm.py's options]      run firm.py against a loopback endpoint, and wait for replies
    relay.py replay FOLDER FIRM [firm.py's options]   the same, but a request with no reply in FOLDER fails
    relay.py next FOLDER                              wait for a request and print it; or DONE, once the run has ended
    relay.py reply FOLDER < input.json                answer it with the tool's input, and then do as `next` does

Each request is written to NUMBER-KEY.request.json, and answered from NUMBER-KEY.reply.json, at once if that exists.
The key is a hash of the new messages, so a reply is found again even if other requests come or go. A reply names lines
by ids that are hashes of their text, and so holds nothing that differs between runs.
"""

import argparse
import hashlib
import json
import subprocess
import sys
import threading
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]
_POLL_SECONDS = 0.1
_POLLS_TO_A_SPACE = 100


def write_whole(file: Path, text: str) -> None:
    """The other side polls for the file, and must never see half of it."""
    partial = file.with_name(f".{file.name}")
    partial.write_text(text, encoding="utf-8")
    partial.replace(file)


def text_of(content: str | list[Json]) -> str:
    return content if isinstance(content, str) else "".join(block["text"] for block in content)


class Relay(HTTPServer):
    """A Messages endpoint that answers from the files in a folder."""

    def __init__(self, folder: Path, waits: bool) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.folder, self.waits = folder, waits
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.unanswered = 0
        self._asked: Counter[str] = Counter()

    def reply_file(self, request: Json) -> Path:
        """Find the file that has the reply, or will. A request that has none yet is put before the player."""
        messages = text_of(request["messages"][-1]["content"]).rpartition("\nNew messages:\n")[2]
        self._asked[messages] += 1
        key = hashlib.sha256(f"{self._asked[messages]} {messages}".encode()).hexdigest()[:8]
        if found := next(self.folder.glob(f"*-{key}.reply.json"), None):
            return found
        name = f"{self._asked.total():03}-{key}"
        if self.waits:
            write_whole(self.folder / f"{name}.request.json", json.dumps(request, ensure_ascii=False, indent=1))
            write_whole(self.folder / "WAITING", name)
        return self.folder / f"{name}.reply.json"


class _Handler(BaseHTTPRequestHandler):
    server: Relay

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        file = self.server.reply_file(request)
        will_answer = self.server.waits or file.exists()
        self.send_response(200 if will_answer else 400)
        self.send_header("content-type", "application/json")
        self.end_headers()
        body = self._message(request, file) if will_answer else self._refusal(file)
        self.wfile.write(json.dumps(body).encode())

    def _message(self, request: Json, file: Path) -> Json:
        polls = 0
        while not file.exists():
            time.sleep(_POLL_SECONDS)
            if (polls := polls + 1) % _POLLS_TO_A_SPACE == 0:
                self.wfile.write(b" ")  # JSON may start with spaces, and each one restarts the client's timeout.
        call = {"type": "tool_use", "id": "toolu_relay", "name": request["tools"][0]["name"]}
        return {
            "id": "msg_relay",
            "type": "message",
            "role": "assistant",
            "model": request["model"],
            "content": [call | {"input": json.loads(file.read_bytes())}],
            "stop_reason": "tool_use",
            "usage": {"input_tokens": 0, "output_tokens": 0},
        }

    def _refusal(self, file: Path) -> Json:
        self.server.unanswered += 1
        return {"type": "error", "error": {"type": "invalid_request_error", "message": f"there is no {file.name}"}}

    def log_message(self, format: str, *args: Any) -> None:
        pass


def run(folder: Path, firm_arguments: list[str], waits: bool) -> int:
    folder.mkdir(parents=True, exist_ok=True)
    for name in ("DONE", "WAITING", "SHOWN") if waits else ():
        (folder / name).unlink(missing_ok=True)
    with Relay(folder, waits) as relay:
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        firm = [sys.executable, str(Path(__file__).with_name("firm.py")), *firm_arguments]
        try:
            status = subprocess.run([*firm, "--model", "relay", "--base-url", relay.url], check=False).returncode
        finally:
            if waits:
                write_whole(folder / "DONE", "")
        if relay.unanswered:
            print(f"requests with no reply in {folder}: {relay.unanswered}", file=sys.stderr)
        return status or int(bool(relay.unanswered))


def waiting(folder: Path) -> str | None:
    """Name the request that has no reply yet."""
    name = (folder / "WAITING").read_text() if (folder / "WAITING").exists() else None
    return name if name and not (folder / f"{name}.reply.json").exists() else None


def show_next(folder: Path, whole: bool) -> None:
    while not (folder / "DONE").exists():
        if name := waiting(folder):
            show(folder, name, whole)
            return
        time.sleep(_POLL_SECONDS)
    print("DONE")


def show(folder: Path, name: str, whole: bool) -> None:
    """Print a request. Unless it is to be `whole`, leave out the parts and the listed documents already printed."""
    request, record = json.loads((folder / f"{name}.request.json").read_bytes()), folder / "SHOWN"
    shown = json.loads(record.read_bytes()) if record.exists() and not whole else {}
    parts = {"SYSTEM": text_of(request["system"]), "TOOLS": json.dumps(request["tools"])}
    for title, part in parts.items():
        if shown.get(title) != part:
            print(f"=== {title}\n{part}\n")
    directory, heading, rest = text_of(request["messages"][-1]["content"]).partition("\n\nDocuments, each")
    listed, rows = set(shown.get("listed", ())), directory.splitlines()
    fresh = [row for row in rows if not (row in listed and row.startswith("["))]
    fresh += [f"(and {len(rows) - len(fresh)} that were listed before)"] if fresh != rows else []
    print(f"=== REQUEST {name}", "\n".join(fresh) + heading + rest, sep="\n")
    write_whole(record, json.dumps(parts | {"listed": sorted(listed.union(rows))}))


def take_reply(folder: Path, text: str) -> None:
    if not (name := waiting(folder)):
        sys.exit("no request is waiting\nhint: `next` waits for one")
    try:
        reply = json.loads(text)
    except json.JSONDecodeError as error:
        sys.exit(f"the reply is not JSON: {error}\nhint: {name} is still waiting")
    if not isinstance(reply, dict):
        sys.exit(f"the reply must be the tool's input, an object\nhint: {name} is still waiting")
    write_whole(folder / f"{name}.reply.json", json.dumps(reply, ensure_ascii=False, indent=1) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--whole", action="store_true", help="print all of a request, as for a new player")
    parser.add_argument("command", choices=["run", "replay", "next", "reply"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("firm", nargs=argparse.REMAINDER, help="the arguments of firm.py")
    arguments = parser.parse_args()
    if arguments.command in ("run", "replay"):
        sys.exit(run(arguments.folder, arguments.firm, waits=arguments.command == "run"))
    if not arguments.folder.is_dir():
        parser.error(f"{arguments.folder} is not a folder; `run` makes it")
    if arguments.command == "reply":
        take_reply(arguments.folder, sys.stdin.read())
    show_next(arguments.folder, arguments.whole)


if __name__ == "__main__":
    main()
