"""Keyboard focus, layout changes and the state that survives a reload."""
import configparser
import subprocess
import unittest
from collections.abc import Iterator
from typing import Any

from gui.case import BUSY_SAMPLE, WindowCase
from gui.desktop import descend, private_desktop, state_file, until, xdotool
from support.case import PROGRAM

HOTTEST_METHOD = "Bookshop$Search.distance"
STACKS = "main;parse;scan 60\nmain;render;paint 30\nmain;render;scan 10\n"
# `render` has another position and width than in STACKS, and `paint` another function id.
RELOADED_STACKS = "main;render;layout 5\nmain;render;paint 15\nmain;parse;scan 80\nmain;wait 100\n"


def setUpModule() -> None:
    unittest.enterModuleContext(private_desktop())


def create_state(layout: str) -> str:
    return f"[Window]\nwidth=1280\nheight=720\n[Layout]\nsampled={layout}\n"


def read_saved_layout() -> str:
    parser = configparser.ConfigParser()
    parser.read(state_file())
    return parser["Layout"]["sampled"]


def walk_widgets(node: Any) -> Iterator[Any]:
    """Yields the descendants of `node`, without the contents of tables."""
    for child in node:
        yield child
        if child.getRoleName() != "tree table":
            yield from walk_widgets(child)


class WorkbenchCase(WindowCase):
    def has_focus(self, node: Any) -> bool:
        return node.getState().contains(self.window.atspi.STATE_FOCUSED)

    def wait_for_focus(self, title: str) -> None:
        until(lambda: any(self.has_focus(node) for view in descend(self.window.root, "panel", title) for node in [view, *walk_widgets(view)]),
              lambda: f"for the focus in {title}")

    def wait_for_chips(self, count: int) -> None:
        self.sees(lambda: len(self.chips()), count)

    def wait_for_button_enabled(self, name: str) -> None:
        until(lambda: next(descend(self.window.root, "push button", name), None).getState().contains(self.window.atspi.STATE_SENSITIVE),
              lambda: f"for {name} to be enabled")

    def reload_capture(self, contents: str, total_text: str) -> None:
        self.write(contents)
        self.window.press("ctrl+r")
        self.shows(total_text)
        self.window.views.clear()


class LayoutTest(WorkbenchCase):
    def test_view_buttons_work_after_a_layout_change(self) -> None:
        window = self.open(BUSY_SAMPLE, state=create_state("h0.5 v0.5 flame-graph,call-tree summary v0.5 source methods"))
        self.shows("Bookshop.java:39")
        window.press("ctrl+2", "ctrl+shift+w")
        self.sees(window.tabs, [["Flame Graph", "Call Tree"], ["Summary"], ["Source"]])
        for name in ("Next Hot Line", "Previous Hot Line", "Zoom Out Fully"):
            self.wait_for_button_enabled(name)
        self.push("Next Hot Line")
        until(lambda: "Bookshop.java:39" not in window.labels())

        window.press("ctrl+5")
        self.wait_for_focus("Call Tree")
        window.press("ctrl+1")
        self.wait_for_focus("Flame Graph")
        self.wait_for_button_enabled("Zoom Out Fully")

    def test_closing_a_view_focuses_its_successor(self) -> None:
        window = self.open(self.write(STACKS), state=create_state("h0.5 v0.5 flame-graph methods v0.5 summary callers,callees"))
        self.selects("Methods", "scan")
        window.press("ctrl+1", "ctrl+4", "ctrl+shift+w", "ctrl+shift+w")
        self.sees(window.tabs, [["Flame Graph"], ["Methods"], ["Summary"]])
        window.press("ctrl+shift+w")
        self.sees(window.tabs, [["Flame Graph"], ["Methods"]])

    def test_tabs_share_the_layout(self) -> None:
        window = self.open(self.write(STACKS, "first"), state=create_state("h0.5 methods,lines flame-graph,call-tree"))
        self.selects("Methods", "scan")
        subprocess.run([PROGRAM, self.write("other 1\n", "second")], check=True)
        until(lambda: len(window.tabs()) == 4)
        window.press("ctrl+5", "ctrl+shift+w")
        self.sees(read_saved_layout, "h0.500 methods,lines flame-graph")
        window.press("ctrl+Tab")
        self.sees(lambda: window.root.name, "first")
        window.press("ctrl+8")
        self.sees(read_saved_layout, "h0.500 methods,*lines flame-graph")
        self.sees(window.tabs, [["Methods", "Lines"], ["Flame Graph"]] * 2)


class KeyboardTest(WorkbenchCase):
    def test_keys_open_the_context_menu(self) -> None:
        window = self.open(self.write(STACKS), state=create_state("h0.5 flame-graph v0.5 methods breakdown"))
        self.selects("Methods", "scan")
        for view_key, menu_key in (("ctrl+1", "shift+F10"), ("ctrl+2", "Menu"), ("ctrl+2", "shift+F10"), ("ctrl+6", "Menu")):
            window.press(view_key, menu_key)
            self.wait_for_surface_count(2)
            self.shows("Hide Package")
            window.press("Escape")
            self.wait_for_surface_count(1)
        window.press("r")
        self.wait_for_chips(1)

    def test_keys_work_after_opening_and_reloading(self) -> None:
        window = self.open(self.write(STACKS))
        self.selects("Methods", "scan")
        window.press("f")
        self.lists("Methods", ["scan"])
        self.reload_capture(RELOADED_STACKS, "80 of 200 samples (40.0 %)")
        window.press("ctrl+m")
        self.sees(lambda: [area[0] for area in window.tabs()], ["Methods"])

    def test_a_view_keeps_the_focus_while_it_is_empty(self) -> None:
        window = self.open(self.write("only 1\n"))
        self.selects("Methods", "only")
        window.press("ctrl+2", "d")
        self.shows("No methods pass the filters")
        window.press("r")
        self.wait_for_chips(2)
        window.press("alt+Home")
        self.selects("Methods", "only")
        until(lambda: self.has_focus(window.find("panel", "Table", window.view("Methods"))))

    def test_a_table_is_one_tab_stop(self) -> None:
        window = self.open(self.write(STACKS), state=create_state("h0.5 methods flame-graph"))
        self.selects("Methods", "scan")
        window.press("ctrl+2")
        self.wait_for_focus("Methods")
        window.press("Tab")
        until(lambda: self.has_focus(window.find("push button", "Maximize View")))
        window.press("shift+Tab")
        self.wait_for_focus("Methods")

    def test_keys_move_the_selection_in_a_table(self) -> None:
        window = self.open(self.write("".join(f"f{index} {100 - index}\n" for index in range(60))), state=create_state("methods"))
        self.selects("Methods", "f0")
        self.assertEqual([row.name for row in window.rows("Methods")][:3], ["f0", "f1", "f2"])
        table = window.find("panel", "Table", window.view("Methods"))
        window.click(window.point(window.row("Methods", "f2")))
        for key, expected_name in (("Down", "f3"), ("End", "f59"), ("Up", "f58"), ("Home", "f0")):
            window.press(key)
            self.sees(lambda: table.description.split("\t")[0], expected_name)
        window.press("Page_Down")
        until(lambda: 10 < int(table.description.split("\t")[0][1:]) < 40)

    def test_the_focused_method_stays_the_root_when_inlined_code_is_folded(self) -> None:
        window = self.open(BUSY_SAMPLE)
        self.selects("Methods", HOTTEST_METHOD)
        window.press("ctrl+2", "f", "i")
        self.wait_for_chips(2)
        self.sees(lambda: window.selected("Methods"), [HOTTEST_METHOD, "387 samples (99.7 %)", "388 samples (100.0 %)", "388 samples (100.0 %)"])


class ReloadTest(WorkbenchCase):
    def test_search_zoom_and_maximized_view_survive_a_reload(self) -> None:
        window = self.open(self.write(STACKS))
        self.selects("Methods", "scan")
        window.find("entry", "Search methods").queryEditableText().setTextContents("rend")
        self.shows("40.0 % matched")
        self.click_frame(0.9, 2)
        self.selects("Methods", "render")
        window.press("Return", "ctrl+m")
        self.sees(lambda: [area[0] for area in window.tabs()], ["Flame Graph"])

        self.reload_capture(RELOADED_STACKS, "10.0 % matched")
        self.assertEqual([area[0] for area in window.tabs()], ["Flame Graph"])
        chart = window.find("image", "Flame graph frames")
        until(lambda: chart.description.startswith("render\n"))
        # Without the zoom, these points would be below `parse` and `wait`.
        for fraction, expected_name in ((0.1, "layout"), (0.9, "paint")):
            self.click_frame(fraction, 3)
            self.sees(lambda: chart.description.split("\n")[0], expected_name)

    def test_view_options_survive_a_reload(self) -> None:
        window = self.open(self.write("shop.Till.add_[j] 5\nshop.Till.pay_[j] 3\nbank.Vault.add_[j] 2\n"), state=create_state("h0.4 hierarchy methods"))
        window.click(window.point(window.row("Java Hierarchy", "shop")))
        window.find("entry", "Filter methods").queryEditableText().setTextContents("add")
        self.lists("Methods", ["Till.add"])
        self.reload_capture("bank.Vault.add_[j] 9\nshop.Till.pay_[j] 8\nshop.Cart.add_[j] 2\nshop.Till.add_[j] 1\n", "20 samples")
        self.lists("Methods", ["Cart.add", "Till.add"])


class SmallWindowTest(WorkbenchCase):
    def test_a_menu_lists_the_filters_whose_chips_do_not_fit(self) -> None:
        names = [f"a_method_with_a_rather_long_name_{index}" for index in range(7)]
        window = self.open(self.write("".join(f"{name} {9 - index}\n" for index, name in enumerate(names))), state=create_state("methods"))
        for name in names[:6]:
            self.selects("Methods", name)
            window.press("d")
        until(lambda: self.get_right_edge(self.chips()[5]) <= window.point(window.find("entry", "Search methods"), 0)[0])
        overflow_label = window.find("label", "6 Filters")
        until(lambda: overflow_label.getState().contains(window.atspi.STATE_VISIBLE))
        window.click(window.point(overflow_label))
        self.wait_for_surface_count(2)
        window.press("Return")
        self.lists("Methods", [names[0], names[6]])

    def test_the_shortcuts_window_fits_a_small_screen(self) -> None:
        window = self.open()
        self.shows("Open a Capture")
        window.press("ctrl+question")
        self.assertLess(window.point(until(lambda: window.root.parent[1]), 0, 1)[1], 680)
        until(lambda: xdotool("getactivewindow").strip() != window.id)
        window.press("Escape")
        self.activate_window()

    def test_the_columns_of_methods_fit(self) -> None:
        window = self.open(self.write("app 1 1.0: 1000 cycles:\n\t10 solve (/bin/app)\n\napp 1 2.0: 3000 cycles:\n\t10 solve (/bin/app)\n\n"),
                           state=create_state("h0.675 methods summary"))
        self.selects("Methods", "solve")
        module_cell = window.find("label", "app", window.row("Methods", "solve"))
        until(lambda: self.get_right_edge(module_cell) <= self.get_right_edge(window.view("Methods")))

    def get_right_edge(self, node: Any) -> int:
        return self.window.point(node, 1)[0]
