#!/usr/bin/env python3
"""Times language servers from an edit to its diagnostics, taking turns on the same file.

Each edit puts an undeclared name, a new one each time, before the file's last '}'. The clock stops when diagnostics
that mention that name arrive. clangd is asked for them at once, without its usual delay, and has built its preamble
before the first timed edit.
"""

import argparse
import json
import shlex
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any


class Server:
    def __init__(self, command: list[str], file: Path, text: str) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        self.document = {"uri": file.as_uri(), "version": 0}
        self.send({"id": 1, "method": "initialize", "params": {"rootUri": file.parent.as_uri(), "capabilities": {}}})
        self.receive()
        self.send({"method": "initialized", "params": {}})
        start = time.perf_counter()
        opened = {**self.document, "languageId": "opencl", "text": text}
        self.send({"method": "textDocument/didOpen", "params": {"textDocument": opened}})
        errors = [found["message"] for found in self.diagnostics() if found["severity"] == 1]
        self.opening = time.perf_counter() - start
        if errors:
            raise SystemExit(f"{command[0]} finds errors before any edit: {errors[0]}")
        self.edits: list[float] = []

    def send(self, message: dict[str, Any]) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def receive(self) -> Any:
        assert self.process.stdout
        length = int(self.process.stdout.readline().removeprefix(b"Content-Length:"))
        self.process.stdout.readline()
        return json.loads(self.process.stdout.read(length))

    def diagnostics(self) -> Any:
        while (message := self.receive()).get("method") != "textDocument/publishDiagnostics":
            pass
        return message["params"]["diagnostics"]

    def edit(self, line: int) -> None:
        """Replaces that line."""
        self.document["version"] = len(self.edits) + 1
        name = f"undeclared_{len(self.edits)}_"
        whole = {"start": {"line": line, "character": 0}, "end": {"line": line + 1, "character": 0}}
        changes = [{"range": whole, "text": f"{name} = 1;\n"}]
        params = {"textDocument": self.document, "contentChanges": changes, "wantDiagnostics": True}
        start = time.perf_counter()
        self.send({"method": "textDocument/didChange", "params": params})
        while not any(name in found["message"] for found in self.diagnostics()):
            pass
        self.edits.append(time.perf_counter() - start)

    def stop(self) -> float:
        """Returns its peak memory in megabytes."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        self.process.kill()
        self.process.wait()
        return int(status.split("VmHWM:")[1].split()[0]) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--oxcl", default="target/release/oxcl")
    parser.add_argument("--clangd", default="clangd-22 --background-index=false --clang-tidy=false")
    parser.add_argument("--edits", type=int, default=30)
    parser.add_argument("file", type=Path)
    parser.add_argument("flags", nargs=argparse.REMAINDER, help="compiler flags, with absolute paths")
    options = parser.parse_args()

    head, _, tail = options.file.read_text(errors="replace").rpartition("}")
    text, line = f"{head}\n\n}}{tail}", head.count("\n") + 1
    with tempfile.TemporaryDirectory() as folder:
        flags = ["--target=spir64", f"-I{options.file.resolve().parent}", *options.flags]
        Path(folder, "compile_flags.txt").write_text("\n".join(flags))
        file = Path(folder, options.file.name)
        file.write_text(text)
        commands = {"oxcl": [options.oxcl, "lsp"], "clangd": shlex.split(options.clangd)}
        servers = {name: Server(command, file, text) for name, command in commands.items()}
        for _ in range(options.edits):
            for server in servers.values():
                # Whatever the other server still has to do must not be counted against this one.
                time.sleep(0.5)
                server.edit(line)
        print("server   open ms  edit ms  fastest  peak MB")
        for name, server in servers.items():
            figures = [1000 * server.opening, 1000 * statistics.median(server.edits), 1000 * min(server.edits)]
            print(f"{name:7}" + "".join(f"{figure:9.1f}" for figure in [*figures, server.stop()]))
    ours, theirs = (statistics.median(server.edits) for server in servers.values())
    print(f"An edit takes {ours / theirs:.2f} of clangd's time.")


if __name__ == "__main__":
    main()
