"""The folded flame graph, and own cost in the window."""
import unittest
from xml.etree import ElementTree

from cli.own_code import SVG, create_service_capture
from gui.case import WindowCase
from gui.desktop import private_desktop, until


def setUpModule() -> None:
    unittest.enterModuleContext(private_desktop())


class OwnCodeTest(WindowCase):
    def setUp(self) -> None:
        super().setUp()
        self.capture = self.write(create_service_capture(), "service.folded")
        self.open(self.capture)
        self.shows("Folded libraries")

    def get_cursor_description(self) -> str:
        return self.window.find("image", "Flame graph frames").description

    def wait_for_cursor(self, text: str) -> None:
        until(lambda: text in self.get_cursor_description(), lambda: f"for {text} in {self.get_cursor_description()}")

    def select_frame(self, depth: int, expected_name: str) -> None:
        self.click_frame(0.1, depth)
        self.wait_for_cursor(expected_name)

    def test_a_click_expands_a_run_and_the_menu_turns_folding_off(self) -> None:
        self.select_frame(2, "com.shop.Orders.submit")
        self.wait_for_cursor("Own code")
        self.window.press("Up")
        self.wait_for_cursor("+2 frames in org.apache, org.springframework")
        self.assertEqual(self.window.labels(self.window.row("Methods", "Valve.invoke"))[-1], "80 samples (80.0 %)")

        self.click_frame(0.1, 1)
        until(lambda: "Folded" not in self.get_cursor_description(), self.get_cursor_description)
        self.window.press("Down")
        self.wait_for_cursor("org.apache.catalina.Valve.invoke")
        self.shows("Folded libraries")

        self.window.click(self.window.point(self.window.find("push button", "Flame Graph Options")))
        label = self.window.find("label", "Fold Library Frames")
        until(lambda: label.parent.queryAction().doAction(0), lambda: "for the menu item")
        until(lambda: "Folded libraries" not in self.window.labels(), lambda: "for the legend to change")
        self.window.press("Escape")

    def test_a_folded_box_selects_a_real_call_path(self) -> None:
        self.select_frame(3, "com.shop.Orders.validate")
        self.window.press("ctrl+c")
        until(lambda: b"Dispatcher.dispatch" in self.read_clipboard("UTF8_STRING"), lambda: "for the stack in the clipboard")

    def test_an_export_has_the_runs_that_are_on_screen(self) -> None:
        self.select_frame(3, "com.shop.Orders.validate")
        self.window.press("Down")
        self.wait_for_cursor("+1 frame in java.util")
        self.window.press("space")
        until(lambda: "Folded" not in self.get_cursor_description(), self.get_cursor_description)

        output = self.folder / "out.svg"
        self.window.press("ctrl+e")
        self.push("Save", self.find_dialog("Export"))
        self.choose_file("Export", output)
        until(output.exists, lambda: "for the export")
        self.activate_window()
        labels = [group.get("data-label") for group in ElementTree.parse(output).iter(f"{SVG}g")]
        self.assertIn("Pattern.compile", labels)
        self.assertNotIn("Valve.invoke", labels)

    def test_a_reload_keeps_the_zoom_of_a_folded_graph(self) -> None:
        self.click_frame(0.9, 2)
        self.wait_for_cursor("Poller.run")
        self.window.press("Return")
        self.select_frame(3, "EPoll.wait")
        self.capture.write_text(create_service_capture(regex_weight=31))
        until(lambda: any("101 samples" in label for label in self.window.labels()), lambda: f"for the reload in {self.window.labels()}")
        self.shows("Own code")
        self.select_frame(2, "Poller.run")

    def test_methods_show_own_cost(self) -> None:
        self.sees(lambda: self.window.labels(self.window.row("Methods", "Orders.validate"))[1:], ["", "30 samples (30.0 %)", "30 samples (30.0 %)"])
