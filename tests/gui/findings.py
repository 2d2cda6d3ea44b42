"""The first screen: the Findings view, the default layout, and the overrides of own code."""
import os
import pathlib
import unittest
from typing import Any

from gui.case import TABLES_STATE, WindowCase
from gui.desktop import descend, private_desktop, state_file, until
from support.case import ROOT
from support.jfr import Chunk

BUILT_IN_SAMPLE = ROOT / "resources/sample/orders.jfr"
SMALL_WINDOW_STATE = "[Window]\nwidth=1280\nheight=720\n"
REGEX_LINE = "if (!item.sku().matches(SKU)) {"
# Too few samples for a finding above the low severity.
LIBRARY_STACKS = "shop.Cart.add:7_[j];java.util.HashMap.put:9_[j] 2\nshop.Cart.add:7_[j];vendor.Codec.encode:3_[j] 1\n"


def setUpModule() -> None:
    unittest.enterModuleContext(private_desktop())


class FindingsCase(WindowCase):
    def get_findings(self, capture: pathlib.Path) -> list[dict[str, Any]]:
        return list(self.ask("findings", capture)["findings"])

    def wait_for_finding(self, finding: dict[str, Any]) -> None:
        expected = [finding["severity"].title(), finding["title"], f"{os.path.basename(finding['file'])}:{finding['line']}", finding["advice"]]
        self.sees(lambda: self.window.selected("Findings"), expected)

    def wait_for_metric(self, label: str) -> None:
        self.shows(label, self.window.find("push button", "Metric"))

    def get_extents(self, node: Any) -> Any:
        return node.queryComponent().getExtents(self.window.atspi.WINDOW_COORDS)


class FirstScreenTest(FindingsCase):
    def test_the_sample_opens_on_its_cause_with_no_input(self) -> None:
        finding = self.get_findings(BUILT_IN_SAMPLE)[0]
        self.assertEqual((finding["severity"], os.path.basename(finding["file"]), finding["line"]), ("high", "Orders.java", 34))
        self.assertIn("regex compilation", finding["title"])
        window = self.open("--sample", state=SMALL_WINDOW_STATE)
        self.wait_for_finding(finding)
        self.shows_line(REGEX_LINE)
        self.sees(lambda: window.names("Callers")[:2], ["Orders.validate", "Orders.submit"])
        flame_graph = self.get_extents(window.view("Flame Graph"))
        self.assertGreaterEqual(flame_graph.width * flame_graph.height, 1280 * 720 / 3)
        self.assertFalse(window.find("push button", "Back").getState().contains(window.atspi.STATE_SENSITIVE))

    def test_the_first_finding_sets_its_metric(self) -> None:
        chunk = Chunk()
        chunk.sample("shop.Main.run")
        stack = chunk.stack("shop.Main.run", chunk.frame(chunk.method("shop.Cache", "get"), 3))
        for index in range(200):
            chunk.add("jdk.JavaMonitorEnter", stack, chunk.thread(f"worker-{index % 4}", 2 + index % 4), startTime=index // 4 * 10**8,
                      duration=10**8, monitorClass=chunk.klass("shop.Cache"))
        self.write("package shop;\nclass Cache {\n  synchronized void get() {}\n}\n", "shop/Cache.java")
        capture = self.write(chunk.finish(duration=5 * 10**9))
        self.open(capture, state=SMALL_WINDOW_STATE)
        finding = self.get_findings(capture)[0]
        self.assertEqual((finding["kind"], finding["line"]), ("lock-contention", 3))
        self.wait_for_finding(finding)
        self.shows_line("synchronized void get() {}")
        self.shows("20.0 s")

    def test_an_idle_program_opens_on_its_own_wait(self) -> None:
        def format_sample(tid: int, time: int, period: int, event: str, frames: str) -> str:
            return f"t {tid} {time}.0: {period} {event}:\n{frames}\n"

        own_frame = "\t2 update (/gone/app)\n  update.c:2\n"
        self.write("void update(void) {\n  pthread_mutex_lock(&lock);\n}\n", "update.c")
        records = [format_sample(2, 5, 4 * 10**9, "offcpu-time", "\t1 epoll_wait (/usr/lib/libc.so.6)\n")]
        for time in range(1, 6):
            records += [format_sample(1, time, 1000, "cpu-clock", own_frame),
                        format_sample(1, time, 9 * 10**8, "offcpu-time", "\t3 pthread_mutex_lock (/usr/lib/libc.so.6)\n" + own_frame)]
        window = self.open(self.write("".join(records)), state=SMALL_WINDOW_STATE)
        until(lambda: window.selected("Findings")[1].startswith("Threads waited"))
        self.wait_for_metric("Blocked off the CPU")
        self.shows_line("pthread_mutex_lock(&lock);")

    def test_without_a_finding_the_hot_own_line_is_selected(self) -> None:
        window = self.open(self.write(LIBRARY_STACKS), state=SMALL_WINDOW_STATE)
        until(lambda: any(label.startswith("No rule found a cause") for label in window.labels(window.view("Findings"))),
              lambda: str(window.labels(window.view("Findings"))))
        self.sees(lambda: window.names("Callers"), ["Cart.add"])

    def test_a_saved_layout_gains_findings_until_it_is_closed(self) -> None:
        window = self.open(BUILT_IN_SAMPLE, state=TABLES_STATE)
        self.selects("Methods", "Orders.validate")
        self.push("Show Findings")
        self.wait_for_finding(self.get_findings(BUILT_IN_SAMPLE)[0])
        window.press("ctrl+shift+w")
        until(lambda: "Findings" not in sum(window.tabs(), []) and "KnownViews" in state_file().read_text())
        self.assertEqual(window.quit(), 0)
        window = self.open(BUILT_IN_SAMPLE, state=None)
        self.shows_line(REGEX_LINE)
        self.assertNotIn("Findings", sum(window.tabs(), []))

    def test_the_metric_menu_is_ordered_by_role(self) -> None:
        events = ("branch-misses", "context-switches", "page-faults", "cycles")
        window = self.open(self.write("".join(f"app 1 1.0: 1 {event}:\n\t10 solve (/bin/app)\n\n" for event in events)))
        self.selects("Methods", "solve")
        window.click(window.point(window.find("push button", "Metric")))
        self.wait_for_surface_count(2)
        self.sees(lambda: [name for label in window.labels() if " · " in label and (name := label.split(" · ")[0]) in events], list(reversed(events)))
        window.press("Escape")
        self.wait_for_surface_count(1)

    def test_the_hierarchy_is_named_for_the_language(self) -> None:
        for stack, title in (("main;app::run", "Namespaces"), ("runtime.main;main.main", "Go Packages"), ("std::rt::lang_start;app::main", "Rust Modules")):
            window = self.open(self.write(f"{stack} 1\n"), state=SMALL_WINDOW_STATE)
            window.tab(title)
            self.assertEqual(window.quit(), 0)


class FindingsViewTest(FindingsCase):
    def setUp(self) -> None:
        super().setUp()
        self.findings = self.get_findings(BUILT_IN_SAMPLE)
        self.open(BUILT_IN_SAMPLE, state="[Window]\nwidth=1600\nheight=1100\n")
        self.wait_for_finding(self.findings[0])

    def test_choosing_a_finding_is_one_history_entry(self) -> None:
        index = [finding["kind"] for finding in self.findings].index("lock-contention")
        self.window.click(self.window.point(list(self.window.rows("Findings"))[index]))
        self.wait_for_finding(self.findings[index])
        self.wait_for_metric("Lock contention")
        self.shows_line("totals.merge(email, cents, Long::sum);")
        self.window.press("alt+Left")
        self.wait_for_finding(self.findings[0])
        self.wait_for_metric("CPU")
        self.shows_line(REGEX_LINE)

    def test_a_diagnosis_keeps_the_metric_that_the_user_chose(self) -> None:
        window = self.window
        window.click(window.point(window.find("push button", "Metric")))
        self.wait_for_surface_count(2)
        window.press("Down", "Return")
        self.wait_for_metric("Allocations (sampled)")
        window.press("ctrl+r")
        self.shows("The file was read again")
        window.views.clear()
        self.sees(lambda: len(list(window.rows("Findings"))), len(self.findings))
        self.assertEqual(window.selected("Findings"), [])
        self.wait_for_metric("Allocations (sampled)")

    def test_keys_choose_and_copy(self) -> None:
        self.window.press("ctrl+i", "Down")
        finding = self.findings[1]
        self.wait_for_finding(finding)
        self.window.press("ctrl+c")
        self.sees(lambda: self.read_clipboard("UTF8_STRING").decode(),
                  f"{finding['severity'].title()}: {finding['title']}\nOrders.java:{finding['line']}\n{finding['advice']}\n")
        self.window.press("Tab")
        until(lambda: not any(row.getState().contains(self.window.atspi.STATE_FOCUSED) for row in self.window.rows("Findings")))
        self.push("Copy All Findings")
        self.sees(lambda: self.read_clipboard("UTF8_STRING").decode().count("\n\n"), len(self.findings) - 1)
        self.wait_for_finding(finding)

    def test_the_export_equals_that_of_the_command_line(self) -> None:
        expected = self.run_program("findings", BUILT_IN_SAMPLE, "--format", "csv").stdout.decode()
        self.sees(lambda: self.window.names("Callers")[:1], ["Orders.validate"])
        self.window.press("ctrl+e")
        dialog = self.find_dialog("Export")
        self.push("GtkToggleButton", self.window.find("combo box", "Format", dialog))
        self.wait_for_surface_count(3)
        self.window.press("End", "Up", "Return")
        self.shows(expected, dialog)
        self.push("Copy", dialog)
        self.sees(lambda: self.read_clipboard("UTF8_STRING").decode(), expected)
        self.activate_window()

    def test_a_time_range_is_diagnosed_on_request(self) -> None:
        self.window.press("ctrl+7", "plus", "Return")
        self.sees(lambda: len(self.chips()), 1)
        self.sees(lambda: self.window.selected("Findings"), [])
        self.push("Diagnose the Chosen Threads and Time")
        until(lambda: self.window.labels(next(self.window.rows("Findings"), None))[1] != self.findings[0]["title"])
        self.push("Diagnose the Whole Capture")
        self.sees(lambda: [self.window.labels(row)[1] for row in self.window.rows("Findings")], [finding["title"] for finding in self.findings])
        self.assertEqual(len(self.chips()), 1)


class OverrideTest(FindingsCase):
    def test_a_package_is_marked_and_the_mark_is_removed(self) -> None:
        capture = self.write("shop.Cart.add:7_[j];vendor.Codec.encode:3_[j] 300\n")
        window = self.open(capture, state=SMALL_WINDOW_STATE)
        until(lambda: "Codec.encode" in " ".join(window.selected("Findings")))
        window.press("ctrl+i", "Menu")
        self.wait_for_surface_count(2)
        window.press("b")
        self.shows("Package vendor")
        window.press("Down", "Return")
        until(lambda: "Cart.add" in window.labels(next(window.rows("Findings"), None))[2])
        self.sees(lambda: self.get_findings(capture)[0]["method"], "shop.Cart.add")

        window.press("ctrl+comma")
        preferences = self.find_dialog("Preferences")
        self.shows("Library code", preferences)
        self.push("Remove “vendor”", preferences)
        until(lambda: "Codec.encode" in window.labels(next(window.rows("Findings"), None))[2])
        self.assertEqual([button for button in descend(preferences, "push button") if "vendor" in button.name], [])
        window.press("Escape")
        self.activate_window()

    def test_libraries_are_folded_with_a_key(self) -> None:
        window = self.open(self.write("shop.Cart.add_[j];java.util.HashMap.put_[j];java.util.HashMap.resize_[j] 2\n"))
        self.selects("Methods", "Cart.add")
        window.press("ctrl+2", "l")
        self.lists("Methods", ["HashMap.put", "Cart.add"])
