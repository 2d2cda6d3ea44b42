"""Checks that the C sources include each other only in the order of LAYERS. Run it in the project's root."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# A directory may include those that precede it in its list, and the top-level directories in DEPENDENCIES.
# "." stands for the files directly in the top-level directory. A subdirectory belongs to the layer that contains it.
LAYERS = {
    "model": ["base", "store", "source", "providers", "query", "analysis", "compare", "rules", "tables", "events", "timeline", "display"],
    "importers": ["io", "common", "symbolize", "sources", "formats", "."],
    "ui": ["session", "widgets", "views", "workspace"],
    "app": ["common", "export", "record", "cli", "gui", "."],
}
DEPENDENCIES = {"model": [], "importers": ["model"], "ui": ["model"], "app": ["model", "importers", "ui"]}
# Tests of a state that the public interface would take minutes to reach, and the private header that each may include.
WHITE_BOX_TESTS = {Path("tests/model/sample-limit.c"): Path("model/store/builder-private.h")}
INCLUDE_PATTERN = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def get_layer(path: Path) -> str:
    return path.parts[1] if len(path.parts) > 2 else "."


def find_violation(source: Path, header: Path) -> str | None:
    """Returns why `source` must not include `header`, or None if it may. Both paths are relative to the project's root."""
    source_root, header_root = source.parts[0], header.parts[0]
    if ".." in header.parts:
        return "the path must start at the project's root"
    if header.name.endswith("-private.h") and len(header.parts) > 1 and header.parent != source.parent:
        return None if WHITE_BOX_TESTS.get(source) == header else f"it is private to {header.parent}"
    if source_root == "tests" or header_root not in [*LAYERS, "tests"]:
        return None
    if source_root != header_root:
        return None if header_root in DEPENDENCIES[source_root] else f"{source_root} must not depend on {header_root}"
    layers = LAYERS[source_root]
    if get_layer(header) not in layers[: layers.index(get_layer(source)) + 1]:
        return f"{header.parent} does not precede {source.parent} in LAYERS"
    return None


def check_file(source: Path) -> Iterator[str]:
    """Yields a message for each violation in `source`."""
    if source.parts[0] in LAYERS and get_layer(source) not in LAYERS[source.parts[0]]:
        yield f"{source}: the directory {source.parent} is not in LAYERS"
        return
    for line_number, line in enumerate(source.read_text(encoding="utf-8").splitlines(), 1):
        match = INCLUDE_PATTERN.match(line)
        if match and (violation := find_violation(source, Path(match[1]))):
            yield f"{source}:{line_number}: cannot include {match[1]}: {violation}"


def main() -> int:
    sources = sorted(path for root in [*LAYERS, "tests"] for path in Path(root).rglob("*.[ch]"))
    messages = [message for source in sources for message in check_file(source)]
    if not sources:
        messages.append(f"{Path.cwd()} has no C sources")
    for message in messages:
        print(message, file=sys.stderr)
    return 1 if messages else 0


if __name__ == "__main__":
    sys.exit(main())
