"""The window under random use. A GTK warning fails a test, and `./dev sanitize` runs this under AddressSanitizer."""
import itertools
import os
import pathlib
import random
import re
import resource
import subprocess
import unittest

from cli.comparisons import perf
from cli.programs import build, record
from gui.case import BUSY_SAMPLE, TABLES_STATE, WindowCase
from gui.desktop import descend, private_desktop, until, xdotool
from support.case import SANITIZED

ACTIONS = int(os.environ.get("MONKEY_ACTIONS", 2000))
SEED = int(os.environ.get("MONKEY_SEED", 1))
HOSTILE = "<b>&amp;</i>\x1b[31m_%s$(x)\udcff"

# Nothing here quits, or opens a file chooser or an editor.
KEYS = ("f m c d r i l n p Up Down Left Right Return Escape Tab asterisk plus minus 0 slash a ctrl+Right ctrl+f ctrl+b ctrl+c ctrl+r ctrl+m ctrl+Tab alt+Left alt+Right alt+Home "
        "ctrl+shift+c ctrl+i ctrl+1 ctrl+2 ctrl+3 ctrl+4 ctrl+5 ctrl+6 ctrl+7 ctrl+8 ctrl+9").split()


def setUpModule():
    unittest.enterModuleContext(private_desktop(animations=True))


class AbuseTest(WindowCase):
    def test_monkey(self):
        chance = random.Random(SEED)
        files = [BUSY_SAMPLE, self.write(record(build(self.folder)), "native"), self.write("main;a 75 10\nmain;b;c 25 0\nmain;d 0 30\n", "columns"),
                 self.write((perf({HOSTILE: 30, "b": 9}, thread=HOSTILE[:9]) + perf({"b": 40}, event="cycles")).encode(errors="surrogateescape"), "<u>hostile")]
        
        window = self.open(*files, state="[Window]\nwidth=1280\nheight=720\n")
        until(lambda: window.root.name == "<u>hostile" and list(descend(window.root, "tree table")))

        def spot():
            return ["mousemove", "--window", window.id, chance.randrange(20, 1260), chance.randrange(100, 690)]
        moves = [lambda: [*spot(), "click", 1]] * 5 + [lambda: ["key", chance.choice(KEYS)]] * 6 + [
            lambda: [*spot(), "click", "--repeat", 2, "--delay", 5, 1], lambda: [*spot(), "click", chance.choice((3, 4, 5))],
            lambda: [*spot(), "mousedown", 1, *spot(), *spot(), "mouseup", 1]]
        for _ in range(ACTIONS // 50):
            for _ in range(25):
                xdotool(*chance.choice(moves)(), *chance.choice(moves)())
                window.synchronize()
            self.assertIsNone(window.process.poll())
            self.close_dialogs()
        self.assertTrue(until(lambda: window.labels()))

    def close_dialogs(self):
        def only_the_window():
            self.window.press("Escape")
            return self.window.root.parent.childCount == 1 and xdotool("getactivewindow").strip() == self.window.id
        until(only_the_window)

    def test_source_text_under_quick_input(self):
        window = self.open(BUSY_SAMPLE, state=TABLES_STATE.replace("width=1600\nheight=1000", "width=1280\nheight=720"))
        self.shows_line("int same = a[i] == b[j] ? corner : corner + 1;")
        text = window.find("text", "Source text")
        offsets = itertools.cycle((1, -1))

        def has_scrolled_to_start():
            xdotool("mousemove_relative", "--", next(offsets), 0)
            start, end = text.queryText().getSelection(0)
            return start < 20 < end
        window.drag(window.point(text, 0.1, 0.3), window.point(text, 0.1, -0.7), can_release=has_scrolled_to_start)
        # A method without source hides the text, here in the middle of a smooth scroll.
        rows = [window.point(window.row("Methods", name)) for name in ("Bookshop$Search.distance", "Bookshop$Ledger$$Lambda.apply")]
        for key in ("ctrl+End", "Page_Down"):
            window.click(rows[0])
            self.selects("Methods", "Bookshop$Search.distance")
            self.shows_line("int same = a[i] == b[j] ? corner : corner + 1;")
            xdotool("mousemove", "--window", window.id, *window.point(text), "click", 1, "key", key, "mousemove", "--window", window.id, *rows[1], "click", 1)
            until(lambda: not any(label.startswith("Bookshop.java:") for label in window.labels()))
        window.click(rows[0])
        self.shows_line("int same = a[i] == b[j] ? corner : corner + 1;")
        window.click(window.point(text), button=3)
        self.shows("Select All")
        window.press("Escape")

    def test_no_tooltip_covers_the_context_menu(self):
        window = self.open(BUSY_SAMPLE)
        self.selects("Methods", "Bookshop$Search.distance")
        xdotool("mousemove", "--window", window.id, *window.point(window.row("Methods", "TimSort.mergeHi"), 0.1))
        window.synchronize()
        xdotool("click", 3)
        self.shows("Focus on Method")
        window.wait_until_idle()
        self.assertEqual(len(xdotool("search", "--onlyvisible", "--pid", window.process.pid).split()), 2)
        window.press("Escape")

    def test_a_tab_dragged_out_gets_a_window(self):
        window = self.open(self.write("a 1\n", "stays"), self.write("b 1\n", "leaves"))
        self.sees(lambda: window.root.name, "leaves")
        tab_bar = window.find("filler", "AdwTabBar")
        until(lambda: window.point(tab_bar, 0, 1)[1] - window.point(tab_bar, 0, 0)[1] > 35, lambda: "for the tab bar to slide in")
        x, y = window.point(tab_bar, 0.55)
        xdotool("mousemove", "--window", window.id, x, y, "mousedown", 1)
        offsets = itertools.cycle(range(10, 400, 10))
        until(lambda: xdotool("mousemove", "--window", window.id, x, y + next(offsets)) or window.root.name == "stays", lambda: "for the drag")
        # The header takes no tabs.
        xdotool("mousemove", "--window", window.id, 400, 20, "mousemove", "--window", window.id, 390, 20, "mouseup", 1)
        self.sees(lambda: sorted(frame.name for frame in window.root.parent), ["leaves", "stays"])

    def test_hostile_names_stay_text(self):
        window = self.open(self.write(perf({HOSTILE: 30}, thread="<u>t").encode(errors="surrogateescape"), "<i>&"))
        name = "<b>&amp;</i>_%s$(x)\ufffd"
        self.selects("Methods", name)
        self.sees(lambda: window.names("Breakdown")[:1], ["<u>t"])
        self.lists("Callers", [name, "main"])
        offsets = itertools.cycle((0, 1))

        def count_surfaces_after_hover():
            """A tooltip appears only after a motion over the finished row, so each attempt moves the pointer."""
            x, y = window.point(window.row("Methods", "main"), 0.1, -0.5)
            xdotool("mousemove", "--window", window.id, x + next(offsets), y)
            window.wait_until_idle()
            return len(xdotool("search", "--onlyvisible", "--pid", window.process.pid).split())
        self.sees(count_surfaces_after_hover, 2)
        self.assertEqual(window.root.name, "<i>&")

    def leave_room(self, megabytes):
        used = int(re.search(r"VmData:\s*(\d+)", pathlib.Path(f"/proc/{self.window.process.pid}/status").read_text())[1]) * 1024
        resource.prlimit(self.window.process.pid, resource.RLIMIT_DATA, (used + megabytes * 10**6, resource.RLIM_INFINITY))

    @unittest.skipIf(SANITIZED, "AddressSanitizer cannot run under a memory limit")
    def test_an_analysis_that_runs_out_of_memory_is_a_message(self):
        message = "There is not enough memory for this. Close other captures or programs."
        # The whole tree has 12 million nodes.
        large = self.write("main;hot 900000\nmain;warm 500000\n" + "".join(f"deep;f{n};{'a;b;' * 100}a 1\n" for n in range(60000)), "large")
        window = self.open(large, self.write("other 1\n", "small"))
        self.sees(lambda: window.root.name, "small")
        window.press("ctrl+Tab")
        until(lambda: window.root.name == "large" and len(list(descend(window.root, "panel", "Callers"))) == 2)
        self.lists("Callers", ["hot", "main"])
        window.show("Call Tree")
        self.selects("Call Tree", "hot")
        window.click(window.point(window.row("Call Tree", "deep")))
        self.selects("Methods", "deep")
        self.leave_room(200)
        window.press("asterisk")
        self.shows(message)

        self.leave_room(60)
        window.click(window.point(window.row("Methods", "warm")))
        self.shows(message, window.view("Callers"))
        # A filter that cannot be applied will be taken back.
        dock = window.view("Callers")
        while dock.name != "EmberDock":
            dock = dock.parent
        toast_overlay = dock.parent.parent
        window.click(window.point(window.row("Breakdown", window.names("Breakdown")[0])))
        # Under load, reading all of the window's labels takes longer than a toast is shown.
        until(lambda: any(message in window.labels(child) for child in toast_overlay if child != dock.parent), lambda: "for the toast")
        self.sees(lambda: window.selected("Breakdown"), [])
        self.selects("Methods", "warm")
        self.leave_room(1000)
        self.push("Try Again", window.view("Callers"))
        self.lists("Callers", ["warm", "main"])
        window.press("ctrl+w")
        window.views.clear()
        self.selects("Methods", "other")

    @unittest.skipIf(SANITIZED, "AddressSanitizer holds on to freed memory")
    def test_opening_and_closing_does_not_grow_memory(self):
        chance = random.Random(2)
        large = self.write("".join(";".join(f"f{chance.randrange(500)}" for _ in range(40)) + " 1\n" for _ in range(60000)), "large")
        window = self.open(self.write("a 1\n", "small"))
        # The button is visible only while the tab in front has finished loading.
        export_button = until(lambda: next((button for button in descend(window.root, "push button") if "Export" in button.name), None))
        sizes = []
        for _ in range(50):
            subprocess.run(["gapplication", "launch", "org.emberline.Emberline", large], check=True)
            self.sees(lambda: window.root.name, "large")
            until(lambda: export_button.getState().contains(window.atspi.STATE_VISIBLE))
            window.press("ctrl+w")
            self.sees(lambda: window.root.name, "small")
            sizes.append(int(pathlib.Path(f"/proc/{window.process.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE"))
        # One copy of the stacks alone is 10 MB.
        self.assertLess(min(sizes[-10:]) - max(sizes[:15]), 20e6, sizes)
