"""Drives the real window with the mouse and keyboard, and reads it through AT-SPI. GTK warnings are fatal."""
import os
import shutil
import subprocess
import unittest

from gui.case import BUSY_SAMPLE, WindowCase
from gui.desktop import descend, private_desktop, state_file, until, xdotool
from support.case import PROGRAM, ROOT

DISTANCE = "Bookshop$Search.distance"
STACKS = "main;parse;scan 60\nmain;render;paint 30\nmain;render;scan 10\n"
CALLS = """ Units :: RAW_CYCLES
      0 > J:shop/Till.run()V 00000001_main
     10 > J:shop/Till.add()V 00000001_main
    500 < J:shop/Till.add()V 00000001_main
     10 > J:shop/Till.pay()V 00000001_main
     20 > J:shop/Bank.check()V 00000001_main
    300 < J:shop/Bank.check()V 00000001_main
     30 < J:shop/Till.pay()V 00000001_main
     10 < J:shop/Till.run()V 00000001_main
"""


def setUpModule():
    unittest.enterModuleContext(private_desktop())


class WindowTest(WindowCase):
    def test_lands_on_the_hot_line_and_follows_the_flame_graph(self):
        window = self.open(BUSY_SAMPLE)
        self.sees(lambda: window.selected("Methods"), [DISTANCE, "380 samples (60.4 %)", "388 samples (61.7 %)", "388 samples (61.7 %)"])
        self.sees(lambda: window.names("Callers")[:2], [DISTANCE, "Bookshop$Search.closest"])
        self.shows("Bookshop.java:39")
        self.assertEqual(window.find("text", "Source text").description, "int same = a[i] == b[j] ? corner : corner + 1;")

        self.click_frame(0.8, 5)
        self.selects("Methods", "Bookshop$Search.closest")
        self.sees(lambda: window.names("Callers")[:2], ["Bookshop$Search.closest", "Bookshop.search"])
        self.shows("Bookshop.java:23")
        window.show("Call Tree")
        self.selects("Call Tree", "Bookshop$Search.closest")
        window.press("alt+Left")
        self.selects("Call Tree", DISTANCE)

    def test_ticks_workflow(self):
        def samples(count, thread, frame, line):
            return f"{thread} 7/{len(thread)} 1.0: 1 cpu-clock:\n\t7f00 {frame}\n  {line}\n\n" * count
        self.write("package shop;\nclass Till {\n  void add() {\n    sum += price;\n  }\n}\n", "shop/Till.java")
        window = self.open(self.write(samples(50, "worker", "inflate (/usr/lib/libz.so)", "inflate.c:9")
                                      + samples(30, "worker", "void shop.Till.add() (/tmp/perf-7.map)", "Till.java:4")
                                      + samples(10, "worker", "void bank.Vault.lock() (/tmp/perf-7.map)", "Vault.java:8")
                                      + samples(5, "gc", "mark (/opt/libjvm.so)", "mark.cpp:2")))
        self.lists("Methods", ["inflate", "Till.add", "Vault.lock", "mark"])
        self.expand("Breakdown", "worker")
        window.click(window.point(window.row("Breakdown", "JITCODE")))
        self.lists("Methods", ["Till.add", "Vault.lock"])
        window.click(window.point(window.row("Methods", "Till.add")))
        self.sees(lambda: window.find("text", "Source text").description, "sum += price;")
        window.show("Java Hierarchy")
        window.click(window.point(window.row("Java Hierarchy", "shop")))
        self.lists("Methods", ["Till.add"])

    def test_call_flow_workflow(self):
        window = self.open(self.write(CALLS))
        self.lists("Methods", ["Till.add", "Bank.check", "Till.pay", "Till.run"])
        heading = window.find("table row", within=window.view("Methods"))
        window.click(window.point([label for label in descend(heading, "label") if label.name.startswith("Total")][0]))
        self.lists("Methods", ["Till.run", "Till.add", "Till.pay", "Bank.check"])
        window.click(window.point(window.row("Methods", "Bank.check")), times=2)
        self.selects("Methods", "Bank.check")
        self.sees(lambda: [window.labels(row) for row in window.rows("Call Stacks")], [["300 cycles (34.1 %)", "Till.pay", "1"]])
        window.click(window.point(next(window.rows("Call Stacks"))), times=2)
        self.selects("Call Tree", "Bank.check")
        window.click(window.point(window.row("Call Tree", "Bank.check")), times=2)
        until(lambda: "Bank.check" in window.find("image", "Calls against time").description)

    def test_transforms_are_chips_with_a_history(self):
        window = self.open(self.write(STACKS))
        window.click(window.point(window.row("Methods", "render")))
        self.selects("Methods", "render")
        window.press("f")
        self.lists("Methods", ["paint", "scan", "render"])
        window.press("alt+Left")
        self.sees(lambda: window.names("Methods")[:2], ["scan", "paint"])
        window.press("alt+Right")
        self.lists("Methods", ["paint", "scan", "render"])
        self.chips()[0].queryAction().doAction(0)
        self.sees(lambda: window.labels(window.row("Methods", "scan"))[1], "70 samples (70.0 %)")

    def test_a_long_list_of_lines_gives_way_to_none(self):
        lines = "".join(f"app 1 1.0: 1 cycles:\n\t10 solve (/bin/app)\n  solve.c:{line}\n\n" for line in [*range(1, 300), 250])
        window = self.open(self.write(lines + "app 1 1.0: 1 cycles:\n\t20 bare (/bin/app)\n\n"))
        self.sees(lambda: window.selected("Source")[:2], ["solve", "solve.c:250"])
        window.click(window.point(window.row("Methods", "bare")))
        self.shows("bare", window.tab("Source").parent.parent)
        self.lists("Source", [])

    def test_search_shows_the_matched_share(self):
        window = self.open(self.write(STACKS))
        window.find("entry", "Search methods").queryEditableText().setTextContents("rend")
        until(lambda: any("40.0 %" in label and "match" in label for label in window.labels()), lambda: str(window.labels()))

    def test_a_drag_in_a_lane_filters_thread_and_time(self):
        window = self.open(BUSY_SAMPLE)
        self.selects("Methods", DISTANCE)
        lanes = window.find("image", "Thread tracks")
        (left, top), (right, _) = window.point(lanes, 0.3, 0), window.point(lanes, 0.6, 0)
        window.drag((left, top + 98), (right, top + 98))
        self.sees(lambda: len(self.chips()), 2)
        self.assertIn("clerk-*", "".join(chip.name for chip in self.chips()))

    def test_every_view_opens_for_every_shape_of_capture(self):
        for contents in (BUSY_SAMPLE.read_bytes(), CALLS, "<b>&amp 4\n"):
            window = self.open(self.write(contents))
            until(lambda: window.selected("Methods"))
            for title in sum(window.tabs(), []):
                window.show(title)
                window.view(title)
            self.assertEqual(window.quit(), 0)

    def test_the_layout_is_changed_by_dragging_and_remembered(self):
        window = self.open(BUSY_SAMPLE)
        self.selects("Methods", DISTANCE)
        window.drag(window.point(window.tab("Events")[0]), window.point(window.view("Source")))
        until(lambda: ["Source", "Events"] in window.tabs(), lambda: str(window.tabs()))
        window.drag(window.point(window.tab("Summary")[0]), window.point(window.view("Flame Graph"), 0.95))
        until(lambda: ["Summary"] in window.tabs(), lambda: str(window.tabs()))
        window.find("push button", "Close View").queryAction().doAction(0)
        until(lambda: ["Timeline"] not in window.tabs())
        arranged = window.tabs()
        self.assertEqual(window.quit(), 0)
        self.assertIn("version=1", state_file().read_text())

        window = self.open(BUSY_SAMPLE, state=None)
        self.sees(window.tabs, arranged)
        window.press("ctrl+7")
        self.sees(window.tabs, [["Timeline"], *arranged])

    def choose_from_views_menu(self, *mnemonics):
        self.window.press("alt+v")
        self.wait_for_surface_count(2)
        self.window.press(*mnemonics)
        self.wait_for_surface_count(1)

    def test_views_are_arranged_without_a_pointer(self):
        window = self.open(BUSY_SAMPLE)
        self.selects("Methods", DISTANCE)
        window.press("ctrl+4")
        self.choose_from_views_menu("o", "d")
        until(lambda: ["Callers"] in window.tabs(), lambda: str(window.tabs()))
        self.choose_from_views_menu("o", "u")
        until(lambda: ["Callees", "Call Stacks", "Callers"] in window.tabs(), lambda: str(window.tabs()))
        self.choose_from_views_menu("c")
        until(lambda: ["Callees", "Call Stacks"] in window.tabs(), lambda: str(window.tabs()))

    def test_the_timeline_tells_what_its_keys_chose(self):
        window = self.open(BUSY_SAMPLE)
        self.selects("Methods", DISTANCE)
        lanes = window.find("image", "Thread tracks")
        self.sees(lambda: lanes.description, "All threads")
        window.press("ctrl+7", "Down", "plus", "Return", "0")
        self.sees(lambda: lanes.description, "clerk-* · 2.06 s – 6.18 s")

    def test_a_divider_squeezes_the_areas_beside_it(self):
        window = self.open(BUSY_SAMPLE)
        self.selects("Methods", DISTANCE)
        x, y = window.point(window.view("Callers"), 0)
        window.drag((x + 3, y), (100, y))
        until(lambda: window.point(window.view("Callers"), 0)[0] < x - 200)

    def test_a_damaged_layout_gives_the_default(self):
        window = self.open(BUSY_SAMPLE, state="[Layout]\nsampled=h0.5 methods\n")
        self.sees(lambda: len(window.tabs()), 5)

    def test_the_shortcuts_window_opens(self):
        window = self.open(BUSY_SAMPLE)
        self.selects("Methods", DISTANCE)
        window.press("ctrl+question")
        until(lambda: "Fold recursion" in window.labels(window.root.parent[1]))
        window.press("Escape")
        self.sees(lambda: xdotool("getactivewindow").strip(), window.id)

    def test_loading_can_be_cancelled(self):
        os.mkfifo(self.folder / "pipe")
        window = self.open(self.folder / "pipe")
        self.shows("Reading pipe")
        [button for button in descend(window.root, "push button") if "Cancel" in button.name][0].queryAction().doAction(0)
        self.sees(lambda: window.root.name, "Emberline")

    def test_a_changed_file_is_read_again(self):
        window = self.open(self.write(STACKS))
        self.selects("Methods", "scan")
        window.press("ctrl+2")
        self.write("main;sleep 5\n")
        until(lambda: window.views.clear() or window.names("Methods") == ["sleep", "main"])

    def test_a_bad_file_leaves_the_others_open(self):
        window = self.open(self.write(STACKS))
        self.selects("Methods", "scan")
        subprocess.run([PROGRAM, self.write("", "a <b> & c")], check=True)
        self.shows("Cannot Open a <b> & c")
        window.press("ctrl+w")
        self.sees(lambda: window.root.name, "capture")
        self.selects("Methods", "scan")

    def test_a_double_click_reaches_the_running_window(self):
        data = os.environ["XDG_DATA_HOME"]
        for source, folder, updater in ((ROOT / "resources/org.emberline.Emberline.mime.xml", "mime/packages", "update-mime-database"),
                                        (f"{os.path.dirname(PROGRAM)}/../resources/org.emberline.Emberline.desktop", "applications", "update-desktop-database")):
            os.makedirs(f"{data}/{folder}", exist_ok=True)
            shutil.copy(source, f"{data}/{folder}")
            subprocess.run([updater, f"{data}/{folder.split('/')[0]}"], check=True, env={**os.environ, "PATH": self.search_path()})
        window = self.open()
        self.shows("Open a Capture")
        subprocess.run(["gio", "open", self.write(BUSY_SAMPLE.read_bytes(), "my recording")], check=True, env={**os.environ, "PATH": self.search_path()})
        self.sees(lambda: window.root.name, "my recording")
        self.selects("Methods", DISTANCE)

    @staticmethod
    def search_path():
        return os.path.dirname(PROGRAM) + os.pathsep + os.environ["PATH"]
