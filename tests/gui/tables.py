"""The window's CSV export equals the output of the matching subcommand."""
import pathlib
import unittest

from gui.case import WindowCase
from gui.desktop import descend, private_desktop, until
from support.case import ROOT

STATE = ("[Window]\nwidth=1900\nheight=1100\n[Layout]\nsampled=h0.33 v0.3 methods v0.3 lines v0.5 events disassembly "
         "h0.5 v0.33 call-tree v0.5 callers callees v0.33 breakdown v0.5 hierarchy call-stacks\n")
FIRST_TABLE_FORMAT_INDEX = 5
SUBCOMMANDS = {
    "Lines": ["lines", "--hide-unknown", "--sort", "own"],
    "Events": ["samples"],
    "Call Tree": ["tree"],
    "Callers": ["callers", "Cart::add"],
    "Callees": ["callees", "Cart::add"],
    "Call Stacks": ["stacks", "Cart::add"],
    "Breakdown": ["breakdown", "--by", "process,pool,thread,module"],
    "Namespaces": ["hierarchy"],
}


def setUpModule() -> None:
    unittest.enterModuleContext(private_desktop())


def make_perf_script(period_scale: int) -> str:
    """Returns `perf script` output with source lines and two threads. `period_scale` multiplies the cost of Cart::add."""
    stacks = [["Cart::add", "Shop::run", "Shop::main"], ["Cart::add", "Shop::main"], ["Cart::grow", "Cart::add", "Shop::main"], ["Shop::run", "Shop::main"]]
    records = []
    for index in range(12):
        stack = stacks[index % len(stacks)]
        period = (1234567 + index) * (period_scale if stack[0] == "Cart::add" else 1)
        frames = "".join(f"\t 1000 {name}+0x{4 + index % 3:x} (/app)\n  shop.cc:{10 * len(name) + index % 3}\n" for name in stack)
        records.append(f"shop 7/{7 + index % 3 % 2} [000] 1.{1001 * (index + 1):06}: {period} cpu-clock: \n{frames}\n")
    return "".join(records)


class CsvExportTest(WindowCase):
    def get_command_csv(self, subcommand: list[str], captures: list[pathlib.Path]) -> str:
        files: list[object] = [*captures]
        if subcommand == ["samples"] or subcommand[0] == "stacks":
            files = [captures[-1]]  # these tables list only the later side
        elif len(captures) > 1 and subcommand != ["diff"]:
            files = [captures[1], "--baseline", captures[0]]
        result = self.run_program(subcommand[0], *files, *subcommand[1:], "--format", "csv", "--limit", "0")
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertGreater(result.stdout.count(b"\n"), 1)
        return str(result.stdout.decode())

    def open_captures(self, captures: list[pathlib.Path], state: str, view_titles: list[str]) -> None:
        window = self.open(*captures, state=state)
        self.sees(lambda: window.root.name, captures[-1].name)
        if len(captures) > 1:
            until(lambda: list(descend(window.root, "tree table")))
            window.press("alt+m")
            self.wait_for_surface_count(2)
            window.press("Return")
            self.sees(lambda: window.root.name, "before ↔ after")
            # The tabs of the two captures have views with the same titles.
            document = window.find("push button", "Swap").parent.parent
            window.views = {title: window.find("panel", title, document) for title in view_titles}

    def select_row(self, view_title: str, name: str) -> None:
        self.window.click(self.window.point(self.window.row(view_title, name), 0.2))
        self.selects(view_title, name)

    def select_method(self, view_title: str, name: str) -> None:
        self.select_row(view_title, name)
        self.sees(lambda: self.window.names("Callers")[:1] + self.window.names("Callees")[:1], [name, name])

    def expand_trees(self, row_counts: dict[str, int]) -> None:
        """A click on the heading focuses a table without selecting a row, so that * expands it from the root."""
        for view_title, row_count in row_counts.items():
            x, y = self.window.point(self.window.find("tree table", within=self.window.view(view_title)), 0.2, 0)
            self.window.click((x, y + 8))
            self.window.press("asterisk")
            self.wait_for_row_count(view_title, row_count)

    def wait_for_row_count(self, view_title: str, row_count: int) -> None:
        self.sees(lambda: len(list(self.window.rows(view_title))), row_count)

    def assert_exports_equal(self, expected: dict[str, str]) -> None:
        """Compares the preview of each table's CSV, and then what Copy exports of the last."""
        self.window.press("ctrl+e")
        dialog = self.find_dialog("Export")
        format_chooser = self.window.find("combo box", "Format", dialog)
        remaining = {f"{view_title} as CSV": csv for view_title, csv in expected.items()}
        step_count = FIRST_TABLE_FORMAT_INDEX
        while remaining:
            self.select_format(dialog, step_count)
            csv = remaining.pop(until(lambda: [label for label in self.window.labels(format_chooser) if label in remaining][0]))
            self.shows(csv, dialog)
            step_count = 2
        self.push("Copy", dialog)
        self.sees(lambda: self.read_clipboard("UTF8_STRING").decode(), csv)
        self.activate_window()

    def check_stack_tables(self, captures: list[pathlib.Path], subcommands: dict[str, list[str]]) -> None:
        expected = {title: self.get_command_csv(subcommand, captures) for title, subcommand in subcommands.items()}
        row_counts = {title: csv.count("\n") - 1 for title, csv in expected.items()}
        self.open_captures(captures, STATE, list(expected))
        self.select_method("Call Tree", "Shop::main")
        self.expand_trees({"Call Tree": row_counts["Call Tree"]})
        self.select_method("Methods", "Cart::add")
        self.expand_trees({title: row_counts[title] for title in ("Callers", "Callees", "Breakdown")})
        for view_title in row_counts.keys() & {"Call Stacks", "Disassembly"}:
            self.wait_for_row_count(view_title, row_counts[view_title])
        self.assert_exports_equal(expected)

    def check_counters(self, captures: list[pathlib.Path]) -> None:
        self.open_captures(captures, "[Window]\nwidth=1600\nheight=1000\n", ["Counters"])
        self.select_row("Counters", "CPI")  # the dialog lists the focused table first
        self.assert_exports_equal({"Counters": self.get_command_csv(["counters"], captures)})

    def test_tables_of_a_capture(self) -> None:
        self.check_stack_tables([self.write(make_perf_script(1))], {"Methods": ["top"], "Disassembly": ["disassemble", "Cart::add"], **SUBCOMMANDS})

    def test_tables_of_a_comparison(self) -> None:
        """A comparison of two files has no Disassembly, and no processes in Breakdown."""
        captures = [self.write(make_perf_script(1), "before"), self.write(make_perf_script(3), "after")]
        self.check_stack_tables(captures, {**SUBCOMMANDS, "Methods": ["diff"], "Breakdown": ["breakdown", "--by", "pool,thread,module"]})

    def test_counters_of_a_capture(self) -> None:
        self.check_counters([ROOT / "tests/fixtures/perf-stat.csv"])

    def test_counters_of_a_comparison(self) -> None:
        counts = (ROOT / "tests/fixtures/perf-stat.csv").read_text()
        self.check_counters([self.write(counts, "before"), self.write(counts.replace(",300,", ",900,"), "after")])
