"""Times Emberline beside md5sum and the other readers on PATH, and prints Markdown tables. See docs/performance.md."""
import argparse
import dataclasses
import json
import pathlib
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

sys.dont_write_bytecode = True
sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1]))
from support import reports  # noqa: E402
from support.generate import GENERATORS  # noqa: E402

Command = list[str | pathlib.Path]

# By the format that `emberline info` reports. The capture is the last argument.
PEERS: dict[str, list[list[str]]] = {
    "jfr": [["grafana-jfr-top"], ["jfr", "view", "hot-methods"]],
    "perf-script": [["stackcollapse-perf"], ["inferno-collapse-perf"], ["stackcollapse-perf.pl"]],
    "folded": [["inferno-flamegraph"], ["flamegraph.pl"]],
    "pprof": [["go", "tool", "pprof", "-top"]],
    "xml": [["xmllint", "--stream", "--noout"]],
}
OLD_JFR = ["jfr", "print", "--events", "jdk.ExecutionSample"]
READ_STANDARD_INPUT = {"stackcollapse-perf"}
DECOMPRESSORS = {".gz": "gzip", ".zst": "zstd", ".xz": "xz", ".lz4": "lz4"}


@dataclasses.dataclass(order=True)
class Timing:
    seconds: float
    megabytes: int


def run_once(command: Command, capture: pathlib.Path) -> Timing | None:
    with tempfile.NamedTemporaryFile("r") as memory, capture.open("rb") as contents:
        start = time.perf_counter()
        done = subprocess.run(["time", "-f", "%M", "-o", memory.name, *command], stdin=contents, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=False)
        seconds = time.perf_counter() - start
        return Timing(seconds, int(memory.read()) // 1000) if done.returncode == 0 else None


def measure(command: Command, capture: pathlib.Path, runs: int) -> Timing | None:
    """The best of some runs. A command that takes over five seconds is run once."""
    timings: list[Timing] = []
    while len(timings) < runs and not (timings and timings[0].seconds > 5):
        timing = run_once(command, capture)
        if timing is None:
            return None
        timings.append(timing)
    return min(timings)


def ask(program: str, command: str, capture: pathlib.Path, *options: str) -> dict | None:
    done = subprocess.run([program, command, capture, "--format=json", *options], capture_output=True, check=False)
    return json.loads(done.stdout) if done.returncode == 0 else None


def list_jobs(options: argparse.Namespace, capture: pathlib.Path, kind: str, hottest: str, scratch: pathlib.Path) -> Iterator[tuple[str, Command]]:
    yield "emberline top", [options.program, "top", capture]
    if options.all_commands:
        for words in (["info"], ["lines"], ["tree"], ["breakdown"], ["callers", hottest], ["callees", hottest], ["stacks", hottest], ["diff", capture], ["export", "-o", scratch / "graph.svg"]):
            yield f"emberline {words[0]}", [options.program, words[0], capture, *words[1:]]
    if capture.suffix in DECOMPRESSORS:
        yield f"{DECOMPRESSORS[capture.suffix]} -dc", [DECOMPRESSORS[capture.suffix], "-dc", capture]
        return
    if options.no_peers:
        return
    with capture.open("rb") as file:
        peers = PEERS.get("xml" if file.read(1) == b"<" else kind, [])
    for peer in peers:
        if shutil.which(peer[0]):
            if peer[0] == "jfr" and subprocess.run(["jfr", "help", "view"], capture_output=True, check=False).returncode != 0:
                peer = OLD_JFR
            yield " ".join(peer[:2]), [*peer] if peer[0] in READ_STANDARD_INPUT else [*peer, capture]
    if capture.with_suffix(".data").exists() and shutil.which("perf"):
        yield "perf report", ["perf", "report", "--stdio", "-i", capture.with_suffix(".data")]


def report(options: argparse.Namespace, capture: pathlib.Path, wanted: int | None, scratch: pathlib.Path) -> None:
    info = ask(options.program, "info", capture)
    if info is None and wanted is None:
        return
    top = ask(options.program, "top", capture, "--limit=0")
    if info is None or top is None or sum(row["self"] for row in top["rows"]) != top["total"] or wanted not in (None, top["total"]):
        sys.exit(f"{capture}: the totals are wrong")

    name = f"{capture.name}, {capture.stat().st_size / 1e6:.0f} MB"
    baseline = None
    for title, command in [("md5sum", ["md5sum", capture]), *list_jobs(options, capture, info["format"], top["rows"][0]["name"], scratch)]:
        timing = measure(command, capture, options.runs)
        baseline = baseline or timing
        figures = f"{timing.seconds:.2f} s | {timing.seconds / baseline.seconds:.2f} | {timing.megabytes} MB" if timing and baseline else "failed | |"
        print(f"| {name} | {title} | {figures} |", flush=True)
        name = ""


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("program", help=argparse.SUPPRESS)
    parser.add_argument("folder", nargs="?", metavar="DIRECTORY", type=pathlib.Path, help="captures to use instead of made-up ones")
    parser.add_argument("--size", type=int, default=500, metavar="MB", help="of each made-up capture in the main formats; the others get a fifth")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--all-commands", action="store_true", help="time every subcommand")
    parser.add_argument("--no-peers", action="store_true")
    options = parser.parse_args()

    print("| Capture | Command | Time | × md5sum | Peak memory |\n|---|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        scratch = pathlib.Path(name)
        for capture in sorted(options.folder.iterdir()) if options.folder else []:
            if capture.is_file():
                report(options, capture, None, scratch)
        for kind, generate in GENERATORS.items() if options.folder is None else []:
            pieces, total = generate(options.size * 1000000)
            with (scratch / kind).open("wb") as file:
                file.writelines(pieces)
            report(options, scratch / kind, total, scratch)
            (scratch / kind).unlink()
        for kind in reports.GENERATORS if options.folder is None else []:
            (scratch / kind).write_bytes(reports.generate(kind, options.size * 200000))
            report(options, scratch / kind, None, scratch)
            (scratch / kind).unlink()


if __name__ == "__main__":
    main()
