"""Comparisons, ratios and export, in the window."""
import unittest

from cli.comparisons import perf
from gui.case import WindowCase
from gui.desktop import private_desktop, until, xdotool
from support.case import SAMPLE


def setUpModule():
    unittest.enterModuleContext(private_desktop())


class ComparingTest(WindowCase):
    def table(self, view, wanted):
        self.sees(lambda: self.window.views.clear() or [self.window.labels(row)[:4:3] for row in self.window.rows(view)][:len(wanted)], wanted)

    def pick(self, button, position):
        self.window.click(self.window.point(self.window.find("push button", button)))
        self.wait_for_surface_count(2)
        self.window.press(*["Down"] * position, "Return")

    def compare_with_first_capture(self):
        self.window.press("alt+m")
        self.wait_for_surface_count(2)
        self.window.press("Return")

    def test_two_files(self):
        window = self.open(self.write(perf({"gone": 100, "same": 100}), "before"), self.write(perf({"fresh": 300, "same": 300, "tiny": 1}), "after"))
        self.sees(lambda: window.root.name, "after")
        until(lambda: window.selected("Methods"))
        self.compare_with_first_capture()
        self.sees(lambda: window.root.name, "before ↔ after")
        window.root = until(lambda: window.find("push button", "Swap").parent.parent)
        self.table("Methods", [["gone", "−50.0 pt"], ["fresh", "+49.9 pt"], ["tiny", "+0.2 pt, within noise"]])
        self.shows("before (200 ms)")
        self.push("Swap")
        self.table("Methods", [["gone", "+50.0 pt"], ["fresh", "−49.9 pt"]])
        self.pick("Basis", 2)
        self.table("Methods", [["fresh", "−300 ms"], ["same", "−200 ms"], ["gone", "+100 ms"]])
        self.table("Callers", [["fresh", "−300 ms"], ["main", "−300 ms"]])
        self.table("Breakdown", [["app", "−401 ms"]])
        window.show("Call Tree")
        self.table("Call Tree", [["main", "−401 ms"], ["same", "−200 ms"]])

    def test_a_notice_of_both_files_shows_once(self):
        window = self.open(self.write(perf({"a": 9}), "before"), self.write(perf({"a": 8}), "after"))
        until(lambda: window.root.name == "after" and window.selected("Methods"))
        self.compare_with_first_capture()
        window.root = until(lambda: window.find("push button", "Swap").parent.parent)
        self.shows("Few samples")

    def test_two_threads(self):
        window = self.open(self.write(perf({"a": 300, "b": 100}) + perf({"a": 100, "b": 400}, thread="late")))
        window.click(window.point(window.row("Breakdown", "app")))
        self.sees(lambda: len(self.chips()), 1)
        window.press("ctrl+b")
        self.shows("app (400 ms)")
        window.click(window.point(window.row("Breakdown", "late")))
        self.shows("late (500 ms)")
        self.table("Methods", [["b", "+55.0 pt"], ["a", "−55.0 pt"]])
        self.push("Stop Comparing")
        self.sees(lambda: window.labels(window.row("Methods", "b"))[1], "400 ms (80.0 %)")

    def test_two_columns_open_as_a_comparison_without_verdicts(self):
        window = self.open(self.write("main;a 75 10\nmain;c 25 30\n"))
        self.table("Methods", [["c", "+50.0 pt"], ["a", "−50.0 pt"]])
        self.assertTrue(any("cannot be told from noise" in label for label in window.labels()))

    def test_cpi_is_offered_by_name(self):
        window = self.open(self.write(perf({"stall": 300, "rare": 2}, event="cycles") + perf({"stall": 100, "rare": 1}, event="instructions")))
        self.selects("Methods", "stall")
        self.pick("Metric", 2)
        self.shows("CPI", window.view("Flame Graph"))
        self.sees(lambda: [window.labels(row)[2] for row in window.rows("Methods")][:2], ["3.00", "2.00, from too few samples"])

    def test_export_is_what_is_on_screen(self):
        window = self.open(self.write("main;=cmd();x 3\nmain;=cmd() 4\nmain;dropped 50\n"))
        self.selects("Methods", "dropped")
        window.press("ctrl+2", "d")
        self.lists("Methods", ["=cmd", "x", "main"])
        window.press("ctrl+shift+c")
        until(lambda: self.read_clipboard("image/png").startswith(b"\x89PNG"))

        window.press("ctrl+e")
        self.push("Save", until(lambda: window.root.parent[1]))
        self.choose_file("Export", f"{self.folder}/out.folded")
        until((self.folder / "out.folded").exists)
        self.assertEqual(sorted((self.folder / "out.folded").read_text().splitlines()), ["main;=cmd 4", "main;=cmd;x 3"])

        self.activate_window()
        window.press("ctrl+2", "ctrl+e")
        dialog = self.find_dialog("Export")
        self.select_format(dialog, 5)
        until(lambda: any(label.startswith("name,signature,module,self,total") for label in window.labels(dialog)), lambda: str(window.labels(dialog)))
        self.push("Copy", dialog)
        self.sees(lambda: self.read_clipboard("UTF8_STRING").decode(),
                  "name,signature,module,self,total,self_samples,total_samples\n\"'=cmd\",(),,4,7,4,7\nx,,,3,3,3,3\nmain,,,0,7,0,7\n")
        self.sees(lambda: xdotool("getactivewindow").strip(), window.id)
