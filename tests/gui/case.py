"""The base of the tests that drive the window."""
import os
import pathlib
import re
import shutil
import subprocess

from gui.desktop import Window, descend, store_state, until, xdotool
from support.case import PROGRAM, ROOT, Case

# SAMPLE without its sleep events, so that its first finding is the hottest line of the CPU metric.
BUSY_SAMPLE = ROOT / "tests/samples/bookshop-busy.jfr"
# A layout in which Methods, Breakdown and Timeline are visible. It gains every newer view as a background tab.
TABLES_STATE = ("[Window]\nwidth=1600\nheight=1000\n[Layout]\n"
                "sampled=v0.2 timeline h0.215 breakdown,hierarchy h0.54 v0.55 flame-graph,call-tree,execution "
                "methods,lines,events,counters,summary v0.58 source,disassembly callers,callees,call-stacks\n"
                "call-flow=v0.27 execution,flame-graph h0.62 v0.52 call-tree methods,breakdown,hierarchy,summary v0.52 source call-stacks,callers,callees\n")
VIEW_IDS = ";".join(re.findall(r'\{ "([a-z-]+)", N_', (ROOT / "ui/views/registry.c").read_text()))


class WindowCase(Case):
    def setUp(self):
        super().setUp()
        shutil.rmtree(pathlib.Path(os.environ["XDG_CONFIG_HOME"], "glib-2.0"), ignore_errors=True)

    def open(self, *arguments, state=TABLES_STATE, **options):
        """Any other layout in `state` gains no views. With None, the stored state is kept."""
        if state not in (None, TABLES_STATE):
            state += f"[KnownViews]\nsampled={VIEW_IDS}\n"
        if state is not None:
            store_state(state)
        self.window = window = Window(PROGRAM, *arguments, **options)
        self.addCleanup(lambda: self.assertEqual(window.quit(), 0))
        return window

    def sees(self, read, wanted):
        until(lambda: read() == wanted, lambda: f"for {wanted}; it is {read()}")

    def selects(self, view, name):
        self.sees(lambda: self.window.selected(view)[:1], [name])

    def lists(self, view, names):
        self.sees(lambda: self.window.names(view), names)

    def shows(self, text, within=None):
        until(lambda: text in self.window.labels(within), lambda: f"for {text} among {self.window.labels(within)}")

    def chips(self):
        return [button for button in descend(self.window.root, "push button") if button.name.startswith("Remove “")]

    def expand(self, view, name):
        self.window.click(self.window.point(self.window.row(view, name)))
        self.selects(view, name)
        self.window.press("Right")

    def click_frame(self, across, depth):
        x, y = self.window.point(self.window.find("image", "Flame graph frames"), across, 0)
        self.window.click((x, y + 19 * depth + 9))

    def push(self, name, within=None):
        until(lambda: [button for button in descend(within or self.window.root, "push button") if name in button.name][0].queryAction().doAction(0), lambda: f"for the button {name}")

    def shows_line(self, text):
        self.sees(lambda: self.window.find("text", "Source text").description, text)

    def find_dialog(self, title):
        """Returns the accessible object of the window named `title`, once that window is active."""
        until(lambda: xdotool("getactivewindow", "getwindowname").strip() == title, lambda: f"for the window {title}")
        return until(lambda: [window for window in self.window.root.parent if window.name == title][-1])

    def wait_for_surface_count(self, expected):
        """Windows, dialogs and open menus each have a surface."""
        self.sees(lambda: len(xdotool("search", "--onlyvisible", "--pid", self.window.process.pid).split()), expected)

    def select_format(self, export_dialog, index):
        self.push("GtkToggleButton", self.window.find("combo box", "Format", export_dialog))
        self.wait_for_surface_count(3)
        self.window.press(*["Down"] * index, "Return")

    def choose_file(self, title, path):
        """Accepts `path` in GTK's own file chooser."""
        chooser = until(lambda: [window for window in self.window.root.parent if window.name == title and window.getRoleName() != "frame"][0])
        self.find_dialog(title)
        self.window.press("ctrl+l")
        entry = until(lambda: [entry for entry in descend(chooser, "text") if entry.getState().contains(self.window.atspi.STATE_FOCUSED)][0])
        entry.queryEditableText().setTextContents(str(path))
        accept_button = until(lambda: [button for button in descend(chooser, "push button") if button.name.endswith((" Save", " Open"))][0])
        until(lambda: accept_button.queryAction().doAction(0), lambda: "for the file chooser to accept")

    def activate_window(self):
        """Waits until all dialogs have closed, and focuses the window: if two close at once, the window manager may focus none."""
        self.wait_for_surface_count(1)
        until(lambda: xdotool("windowactivate", self.window.id, "windowfocus", self.window.id, "getactivewindow").strip() == self.window.id)

    def read_clipboard(self, mime_type):
        return subprocess.run(["xclip", "-o", "-selection", "clipboard", "-t", mime_type], capture_output=True, timeout=20).stdout
