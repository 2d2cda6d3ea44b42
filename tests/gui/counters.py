"""The Counters view, and the views that the smaller formats open on."""
import unittest

from gui.case import WindowCase
from gui.desktop import descend, private_desktop, until
from support.case import ROOT, SAMPLE

FIXTURES = ROOT / "tests/fixtures"


def setUpModule():
    unittest.enterModuleContext(private_desktop())


class Counters(WindowCase):
    def reads(self, name, figures):
        self.sees(lambda: [self.window.labels(row)[1:1 + len(figures)] for row in self.window.rows("Counters") if self.window.labels(row)[0].startswith(name)][:1], [figures])

    def test_totals_open_on_the_table(self):
        window = self.open(FIXTURES / "perf-stat.txt")
        self.reads("cache-misses", ["not counted"])
        self.reads("cpu-migrations", ["0"])
        self.reads("CPI", ["2.00"])
        self.assertNotIn("Flame Graph", sum(window.tabs(), []))

    def test_closing_the_last_view_leaves_the_summary(self):
        window = self.open(FIXTURES / "perf-stat.txt")
        self.sees(window.tabs, [["Counters", "Summary"], ["Findings"]])
        for title in ("Findings", "Summary", "Counters"):
            window.click(window.point(window.tab(title)[0]), button=2)
            self.sees(lambda: title in sum(window.tabs(), []), False)
        self.sees(window.tabs, [["Summary"]])

    def test_a_drag_in_the_charts_filters(self):
        window = self.open(FIXTURES / "perf-stat.csv")
        self.reads("CPI", ["2.40"])
        charts = window.find("image", "Counters over time")
        window.drag(window.point(charts, 0.05, 0.1), window.point(charts, 0.3, 0.1))
        self.reads("CPI", ["2.00"])
        self.assertEqual(len(self.chips()), 1)

    def test_keys_in_the_charts_filter(self):
        window = self.open(FIXTURES / "perf-stat.csv")
        self.reads("CPI", ["2.40"])
        charts = window.find("image", "Counters over time")
        window.press("Tab")
        until(lambda: charts.getState().contains(window.atspi.STATE_FOCUSED))
        window.press("plus", "Left")
        self.reads("CPI", ["2.00"])
        window.press("0")
        self.reads("CPI", ["2.40"])

    def test_two_runs(self):
        counts = (FIXTURES / "perf-stat.csv").read_text()
        window = self.open(self.write(counts, "before"), self.write(counts.replace(",300,", ",900,"), "after"))
        self.sees(lambda: window.root.name, "after")
        until(lambda: list(descend(window.root, "image", "Counters over time")))
        window.press("alt+m")
        self.wait_for_surface_count(2)
        window.press("Return")
        self.sees(lambda: window.root.name, "before ↔ after")
        window.root, window.views = until(lambda: window.find("push button", "Swap").parent.parent), {}
        self.reads("CPI", ["2.40", "4.80", "+100.0 %"])

    def test_a_recording_has_its_series(self):
        window = self.open(SAMPLE)
        window.show("Counters")
        self.reads("Heap in use", [])

    def test_a_flat_report_opens_with_its_code(self):
        window = self.open(FIXTURES / "oprofile.xml")
        self.selects("Methods", "sum")
        self.sees(lambda: len(window.names("Disassembly")), 4)
        self.assertFalse({"Call Tree", "Counters"} & set(sum(window.tabs(), [])))
