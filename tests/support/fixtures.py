"""The small captures that every format has in tests/fixtures."""
import pathlib
import re

FOLDER = pathlib.Path(__file__).resolve().parents[1] / "fixtures"


def find() -> list[pathlib.Path]:
    return sorted(path for path in FOLDER.rglob("*") if path.is_file() and path.suffix != ".md")


def list_formats() -> list[str]:
    """The id of each EmberFormat."""
    sources = (path.read_text() for path in (FOLDER.parents[1] / "importers").rglob("*.c"))
    return sorted({found for text in sources for found in re.findall(r'EmberFormat ember_format_\w+ = \{\s*\.id = "([^"]+)"', text)})
