"""Tabs, reloading, running exports, standard input, recent files and quitting."""
import os
import pathlib
import re
import shutil
import socket
import subprocess
import unittest

from gui.case import WindowCase
from gui.desktop import Window, descend, private_desktop, until, xdotool
from support.case import PROGRAM
from support.save_gate import SaveGate

STACKS = "main;parse 30\nmain;render 10\n"
CHANGED_STACKS = "main;poll 50\n"
METHODS_AS_CSV_INDEX = 5
EXPORT_BAR_TEXT = "Exporting to out.folded… Closing waits for the export to finish."


def setUpModule():
    unittest.enterModuleContext(private_desktop())


class DocumentCase(WindowCase):
    def open_capture(self, **options):
        window = self.open(self.write(STACKS), **options)
        self.selects("Methods", "parse")
        return window

    def overwrite_capture(self):
        self.write(CHANGED_STACKS)
        self.shows("The file was read again")
        self.window.views.clear()

    def open_export_dialog(self):
        self.window.press("ctrl+e")
        return self.find_dialog("Export")

    def export_to(self, output_path, replace=False):
        self.push("Save", self.open_export_dialog())
        self.choose_file("Export", output_path)
        if replace:
            self.push("Replace", until(lambda: self.window.root.parent[3]))
        self.activate_window()

    def list_window_titles(self):
        return sorted(window.name for window in self.window.root.parent)

    def list_tabs(self):
        tab_bar = self.window.find("filler", "AdwTabBar")
        return [label for label in descend(tab_bar, "label") if label.name]

    def list_tab_titles(self):
        return [label.name for label in self.list_tabs()]


class ReloadTest(DocumentCase):
    def test_the_export_dialog_exports_its_preview_after_a_reload(self):
        window = self.open_capture()
        window.press("ctrl+2")
        dialog = self.open_export_dialog()
        self.select_format(dialog, METHODS_AS_CSV_INDEX)
        expected = "name,signature,module,self,total,self_samples,total_samples\nparse,,,30,30,30,30\nrender,,,10,10,10,10\nmain,,,0,40,0,40\n"
        self.shows(expected, dialog)
        self.overwrite_capture()
        self.push("Copy", dialog)
        self.sees(lambda: self.read_clipboard("UTF8_STRING").decode(), expected)
        self.activate_window()

    def assert_menu_closes_on_reload(self):
        self.wait_for_surface_count(2)
        self.overwrite_capture()
        self.lists("Methods", ["poll", "main"])
        self.window.click(self.window.point(self.window.row("Methods", "main")))
        self.selects("Methods", "main")

    def test_a_reload_closes_the_context_menu(self):
        window = self.open_capture()
        window.click(window.point(window.row("Methods", "render")), button=3)
        self.assert_menu_closes_on_reload()

    def test_a_reload_closes_the_metric_menu(self):
        window = self.open_capture()
        window.click(window.point(window.find("push button", "Metric")))
        self.assert_menu_closes_on_reload()


class RunningExportTest(DocumentCase):
    def setUp(self):
        super().setUp()
        self.gate = SaveGate(self.folder)
        self.output_directory = self.folder / "output"
        self.output_directory.mkdir()
        self.open_capture(environment=self.gate.environment)
        self.export_to(self.output_directory / "out.folded")
        self.shows(EXPORT_BAR_TEXT)
        until(lambda: os.listdir(self.output_directory))

    def press_and_synchronize(self, key):
        """Returns after the window has handled `key`: it handles keys in order, and a later copy reaches the clipboard."""
        self.window.press(key, "ctrl+shift+c")
        self.shows("Copied")

    def assert_exported(self):
        self.assertEqual({path.name: sorted(path.read_text().splitlines()) for path in self.output_directory.iterdir()}, {"out.folded": STACKS.splitlines()})

    def test_closing_the_tab_waits_for_the_export(self):
        self.press_and_synchronize("ctrl+w")
        self.gate.release()
        self.shows("Open a Capture")
        self.assert_exported()

    def test_quitting_waits_for_the_export(self):
        self.press_and_synchronize("ctrl+q")
        self.gate.release()
        until(lambda: self.window.process.poll() == 0, lambda: "for the exit")
        self.assert_exported()

    def test_a_cancelled_export_leaves_no_file(self):
        self.press_and_synchronize("ctrl+q")
        self.push("Cancel Export")
        until(lambda: self.window.process.poll() == 0, lambda: "for the exit")
        self.assertEqual(os.listdir(self.output_directory), [])

    def test_a_failed_export_keeps_the_window_open(self):
        self.press_and_synchronize("ctrl+q")
        shutil.rmtree(self.output_directory)
        self.gate.release()
        self.shows("Not exported: No such file or directory")


class OverwriteTest(DocumentCase):
    def test_a_capture_is_not_overwritten(self):
        other_capture = self.write(CHANGED_STACKS, "other.folded")
        self.open_capture()
        self.export_to(other_capture, replace=True)
        self.shows("Not exported: The existing file is a capture. Choose another name.")
        self.assertEqual(other_capture.read_text(), CHANGED_STACKS)

    def test_an_export_that_is_open_in_another_tab_is_not_overwritten(self):
        other_capture = self.folder / "other.pb.gz"
        self.run_program("export", self.write(CHANGED_STACKS), "-o", other_capture)
        self.open(other_capture, self.write(STACKS))
        self.sees(lambda: self.window.root.name, "capture")
        until(lambda: "parse" in self.window.labels())
        self.export_to(other_capture, replace=True)
        self.shows("Not exported: This is the capture itself, which is never written to")

    def test_folded_stacks_of_the_same_process_are_replaced(self):
        output_path = self.folder / "out.folded"
        window = self.open_capture()
        self.export_to(output_path)
        until(output_path.exists)
        window.press("ctrl+2", "d")
        self.lists("Methods", ["render", "main"])
        self.export_to(output_path, replace=True)
        self.sees(output_path.read_text, "main;render 10\n")


class DescriptorTest(DocumentCase):
    def test_a_redirected_file_opens_in_the_running_instance(self):
        window = self.open_capture()
        with self.write(CHANGED_STACKS, "redirected").open() as stdin:
            subprocess.run([PROGRAM, "-"], stdin=stdin, check=True, timeout=60)
        self.sees(lambda: window.root.name, "redirected")

    def test_a_pipe_or_socket_opens_while_an_instance_is_running(self):
        first_window = self.open_capture()
        socket_descriptors = [endpoint.detach() for endpoint in socket.socketpair()]
        cases = (("-", socket_descriptors, "standard input"), ("/dev/stdin", os.pipe(), "standard input"), ("/dev/fd/0", os.pipe(), "0"))
        for argument, (reader, writer), title in cases:
            os.write(writer, CHANGED_STACKS.encode())
            os.close(writer)
            self.window = Window(PROGRAM, argument, stdin=reader)
            self.addCleanup(self.window.process.kill)
            os.close(reader)
            self.lists("Methods", ["poll", "main"])
            self.find_dialog(title)
            self.assertEqual(self.window.quit(), 0)
        self.window = first_window
        self.activate_window()


class TabTest(DocumentCase):
    def test_files_of_one_name_have_distinct_titles(self):
        window = self.open(*(self.write(STACKS, name) for name in ("other", "a&b/run/perf.txt", "r1/perf.txt", "r2/run/perf.txt")))
        self.sees(self.list_tab_titles, ["other", "a&b/run/perf.txt", "r1/perf.txt", "r2/run/perf.txt"])
        window.press("ctrl+w")
        self.sees(self.list_tab_titles, ["other", "run/perf.txt", "r1/perf.txt"])

    def test_a_tab_dropped_on_the_root_window_opens_a_window(self):
        window = self.open(self.write(STACKS, "first"), self.write(STACKS, "second"), state="[Window]\nwidth=1000\nheight=600\n")
        self.sees(self.list_tab_titles, ["first", "second"])
        # Near the left edge of the second tab, so that the narrower drag icon covers the pointer.
        x, y = window.point(window.find("filler", "AdwTabBar"), 0.55)
        xdotool("mousemove", "--window", window.id, x, y, "mousedown", 1)
        # The drag has begun once the tab has left the window, whose title is then that of the other tab.
        offsets = iter(range(10, 100000, 10))
        until(lambda: xdotool("mousemove", "--window", window.id, x, y + next(offsets) % 400) or window.root.name == "first", lambda: "for the drag")

        def is_icon_under_pointer():
            xdotool("mousemove", 1700 + next(offsets) % 20, 1100)
            geometries = [xdotool("getwindowgeometry", surface) for surface in xdotool("search", "--onlyvisible", "--pid", window.process.pid).split()]
            return any(int(re.search(r"Position: -?\d+,(-?\d+)", geometry)[1]) > 1000 for geometry in geometries)

        until(is_icon_under_pointer, lambda: "for the drag icon")
        xdotool("mouseup", 1)
        self.sees(self.list_window_titles, ["first", "second"])
        self.find_dialog("second")


class ApplicationTest(DocumentCase):
    def test_recent_lists_only_captures(self):
        pathlib.Path(os.environ["XDG_DATA_HOME"], "recently-used.xbel").unlink(missing_ok=True)
        window = self.open_capture()
        self.export_to(self.folder / "flames.svg")
        self.shows("Exported")
        window.press("ctrl+w")
        self.shows("capture")
        self.shows("Open a Capture")
        self.assertNotIn("flames.svg", window.labels())

    def test_quit_works_in_dialogs(self):
        for key, title in (("ctrl+e", "Export"), ("ctrl+comma", "Preferences"), ("ctrl+o", "Open Capture")):
            window = self.open_capture()
            window.press(key)
            self.find_dialog(title)
            self.assertEqual(window.quit(), 0)
