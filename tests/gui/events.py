"""The Events view."""
import itertools
import unittest
from typing import Any

from gui.case import WindowCase
from gui.desktop import private_desktop, until
from support.requests import SOURCE, create_recording

STATE = "[Window]\nwidth=1900\nheight=1000\n[Layout]\nsampled=v0.6 events h0.5 methods source\n"


def setUpModule() -> None:
    unittest.enterModuleContext(private_desktop())


class EventsViewTest(WindowCase):
    def setUp(self) -> None:
        super().setUp()
        self.write(SOURCE, "src/shop/Server.java")
        self.open(self.write(create_recording(), "requests.jfr"), state=STATE)
        self.sees(lambda: self.window.labels(next(self.window.rows("Event Table"), None))[:2], ["3.000000 s", "100 ms"])

    def get_cells(self, table: str) -> list[list[str]]:
        """Returns the first rows only, since each label is a D-Bus request."""
        return [self.window.labels(row) for row in itertools.islice(self.window.rows(table), 3)]

    def activate_row(self, table: str, text: str) -> None:
        self.window.click(self.window.point(self.window.row(table, text), 0.1))
        until(lambda: text in self.window.selected(table))
        self.window.press("Return")

    def get_filter_entry(self) -> Any:
        return self.window.find("entry", "Filter events")

    def test_goes_from_slowest_request_to_its_source_line(self) -> None:
        self.activate_row("Event Table", "/checkout")
        self.sees(lambda: self.window.names("Time Spent"), ["Lock", "Unaccounted", "I/O", "Running", "GC pause"])
        until(lambda: any("During shop.Request, at 3.000 s" in chip.name for chip in self.chips()))
        self.shows("Server.java:5")
        until(lambda: "synchronized (stock)" in self.window.find("text", "Source text").description)
        self.shows("200 events")

        self.activate_row("Time Spent", "I/O")
        self.lists("Methods", ["Files.read"])
        self.activate_row("Event Details", "Server.handle:6")
        self.shows("Server.java:6")

    def test_filters_groups_and_restricts_samples(self) -> None:
        self.get_filter_entry().queryEditableText().setTextContents("state=1")
        until(lambda: any("has no field “state”" in label for label in self.window.labels()))
        self.get_filter_entry().queryEditableText().setTextContents("duration < 50ms endpoint~^/")
        self.shows("199 of 200")

        self.window.click(self.window.point(self.window.find("label", "Group By")))
        self.wait_for_surface_count(2)
        self.window.press(*["Down"] * 4, "Return")
        self.sees(lambda: [cells[:2] for cells in self.get_cells("Event Table")], [["200", "195"], ["500", "4"]])
        self.activate_row("Event Table", "500")
        self.shows("4 of 200")
        self.push("Only During These")
        until(lambda: any("status=500" in chip.name for chip in self.chips()))

    def test_selects_range_in_histogram_and_compares_slowest(self) -> None:
        histogram = self.window.find("image", "Histogram")
        self.window.drag(self.window.point(histogram, 0.5), self.window.point(histogram, 0.995))
        self.shows("1 of 200")
        self.push("Remove “duration ≥")
        self.shows("200 events")
        self.push("Slowest 1 %")
        until(lambda: any("other 99 %" in label for label in self.window.labels()))

    def test_switches_between_types_and_samples(self) -> None:
        self.activate_row("Event Types", "jdk.InitialEnvironmentVariable")
        self.sees(lambda: self.get_cells("Event Table"), [["0.000000 s", "PASSWORD", "hunter2"]])
        self.activate_row("Event Types", "Samples")
        self.window.find("tree table", within=self.window.find("panel", "Table", self.window.view("Events")))
        until(lambda: "Only During These" not in self.window.labels(self.window.view("Events")))
