"""Several runs a side and both versions of the source, in the window."""
import unittest

from gui.case import WindowCase
from gui.desktop import descend, private_desktop, until
from support.jfr import Chunk

SOURCE = "package shop;\nclass Cart {{\n  void total() {{\n{}    load();\n    {}\n  }}\n  void save() {{\n    write();\n  }}\n}}\n"


def setUpModule():
    unittest.enterModuleContext(private_desktop())


class RunsTest(WindowCase):
    def write_run(self, name, counts):
        chunk = Chunk()
        for (method, line), count in counts.items():
            stack = chunk.stack(chunk.frame(chunk.method("shop.Cart", method), line))
            for _ in range(count):
                chunk.sample(stack)
        return self.write(chunk.finish(), name)

    def choose_directory(self, dialog, button_index, title, path):
        buttons = [button for button in descend(dialog, "push button") if button.name.startswith(("Folder", "Choose…"))]
        buttons[button_index].queryAction().doAction(0)
        self.choose_file(title, path)
        self.wait_for_surface_count(2)

    def wait_for_label(self, prefix):
        until(lambda: any(label.startswith(prefix) for label in self.window.labels()), lambda: f"for {prefix} among {self.window.labels()}")

    def test_directories_of_runs_with_the_earlier_source(self):
        for index in range(3):
            self.write_run(f"before/{index}.jfr", {("total", 4): 100, ("total", 5): 90 + 10 * index, ("save", 8): 800})
            later_run = self.write_run(f"project/after/{index}.jfr", {("total", 5): 100, ("total", 6): 1090 + 10 * index, ("save", 9): 800})
        self.write(SOURCE.format("", "add(1);"), "old/shop/Cart.java")
        self.write(SOURCE.format("    // Loads the items.\n", "add(1000);"), "project/src/main/java/shop/Cart.java")
        self.write("<project/>", "project/pom.xml")
        window = self.open(later_run)
        until(lambda: window.selected("Methods"))
        window.press("alt+m")
        self.wait_for_surface_count(2)
        window.press("Down", "Return")
        dialog = self.find_dialog("Compare Runs")
        self.choose_directory(dialog, 0, "Choose the Earlier Runs", self.folder / "before")
        self.choose_directory(dialog, 1, "Choose the Later Runs", later_run.parent)
        self.choose_directory(dialog, 2, "Choose the Earlier Source", self.folder / "old")
        self.push("Compare", dialog)
        self.activate_window()
        self.sees(lambda: window.root.name, "before/0.jfr and 2 more ↔ after/0.jfr and 2 more")
        window.root = until(lambda: window.find("push button", "Swap").parent.parent)
        self.wait_for_label("Total +100 %")
        window.views.clear()
        until(lambda: "spread of the runs: ±0.8 pt before" in " ".join(window.labels(next(window.rows("Methods")))))
        self.assertEqual([label.strip() for label in window.labels(window.row("Source", "+ 6"))[:4]], ["− 5", "add(1);", "+ 6", "add(1000);"])
        window.show("Findings")
        self.wait_for_label("Cart.total costs more, by 100 %")

        self.write_run("project/after/0.jfr", {("total", 5): 100, ("total", 6): 4090, ("save", 9): 800})
        window.root = until(lambda: window.root.getApplication()[0])
        self.wait_for_label("Total +200 %")
