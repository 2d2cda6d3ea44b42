"""The options that choose a table's columns, rows and order, and the tables that have two sides."""
import pathlib
from typing import Any

from support.case import Case
from support.jfr import Chunk

BEFORE = "app.Main.run_[j];app.Cart.add_[j] 60\napp.Main.run_[j];lib.List.sort_[j] 30\napp.Main.run_[j] 10\n"
AFTER = "app.Main.run_[j];app.Cart.add_[j] 20\napp.Main.run_[j];lib.List.sort_[j] 170\napp.Main.run_[j] 10\n"


def format_sample(thread: str, seconds: int, period: int, event: str, leaf: str) -> str:
    tid = {"reader": 11, "writer": 12}[thread]
    return f"{thread} {tid} {seconds}.000000: {period} {event}:\n\t1000 {leaf}+0x1 (/bin/app)\n\t2000 main+0x1 (/bin/app)\n\n"


PERF_SCRIPT = "".join(format_sample(*fields) for fields in (
    ("reader", 1, 300, "cpu-clock", "parse"), ("reader", 2, 100, "cpu-clock", "copy"), ("writer", 3, 600, "cpu-clock", "copy"),
    ("reader", 4, 10, "page-faults", "parse"), ("writer", 5, 70, "page-faults", "copy"), ("writer", 6, 4000, "offcpu-time", "parse")))


class TableCase(Case):
    def list_rows(self, command: str, capture: str | pathlib.Path, columns: str, *options: object) -> list[tuple[Any, ...]]:
        rows = self.ask(command, capture, *options, f"--columns={columns}")["rows"]
        for row in rows:
            self.assertEqual(list(row), columns.split(","))
        return [tuple(row.values()) for row in rows]

    def assert_usage_error(self, expected_message: str, command: str, *options: object, capture: str = PERF_SCRIPT) -> None:
        process = self.run_program(command, self.write(capture), *options)
        self.assertEqual((process.returncode, process.stdout), (2, b""))
        self.assertIn(expected_message, process.stderr.decode())

    def write_recording(self, name: str, lines: list[int]) -> pathlib.Path:
        """Writes one sample in shop.Cart.add for each of `lines`, of which 0 is an unknown line."""
        chunk = Chunk()
        for line in lines:
            chunk.sample(chunk.stack(chunk.frame(chunk.method("shop/Cart", "add"), line)))
        return self.write(chunk.finish(), name)


class ColumnAndRowTest(TableCase):
    def test_columns_keep_their_order_and_are_printed_once(self) -> None:
        process = self.run_program("top", self.write(BEFORE), "--columns=total, name,total", "--format=csv", "--limit=2")
        self.assertEqual(process.stdout.decode().splitlines(), ["total,name", "60,app.Cart.add", "30,lib.List.sort"])

    def test_costs_sort_descending_and_names_ascending(self) -> None:
        self.assertEqual(self.list_rows("top", BEFORE, "total", "--sort=total"), [(100,), (60,), (30,)])
        self.assertEqual(self.list_rows("top", BEFORE, "self", "--sort=total", "--reverse"), [(30,), (60,), (10,)])
        self.assertEqual(self.list_rows("top", PERF_SCRIPT, "name", "--sort=name"), [("copy",), ("main",), ("parse",)])

    def test_limit_applies_after_sorting(self) -> None:
        process = self.run_program("top", self.write(BEFORE), "--columns=name", "--sort=total", "--format=csv", "--limit=1")
        self.assertEqual(process.stdout.decode().splitlines(), ["name", "app.Main.run"])

    def test_filter_selects_rows_and_keeps_the_total(self) -> None:
        table = self.ask("top", BEFORE, "--filter=CART|sort")
        self.assertEqual((table["total"], [(row["name"], row["self"]) for row in table["rows"]]), (100, [("app.Cart.add", 60), ("lib.List.sort", 30)]))

    def test_another_metric_is_filtered_and_sortable(self) -> None:
        options = ("--metric=cpu-clock", "--with-metric=page-faults")
        self.assertEqual(self.list_rows("top", PERF_SCRIPT, "name,self,self:page-faults", *options, "--thread=reader"),
                         [("parse", 300, 10), ("copy", 100, 0), ("main", 0, 0)])
        self.assertEqual(self.list_rows("top", PERF_SCRIPT, "name", *options, "--sort=self:page-faults", "--reverse"), [("main",), ("parse",), ("copy",)])

    def test_a_method_that_only_another_metric_has_is_listed(self) -> None:
        chunk = Chunk().sample("shop/Cart.add")
        chunk.add("jdk.JavaMonitorEnter", "shop/Ledger.record", duration=500)
        chunk.add("jdk.ThreadPark", "shop/Ledger.record", duration=70)
        options = ("--metric=cpu", "--with-metric=monitor", "--with-metric=park")
        self.assertEqual(self.list_rows("top", self.write(chunk.finish()), "name,self,self:monitor,self:park", *options),
                         [("shop.Cart.add", 1, 0, 0), ("shop.Ledger.record", 0, 500, 70)])

    def test_null_values_sort_last_in_both_directions(self) -> None:
        capture = self.write_recording("app.jfr", [0, 0, 9, 7])
        self.assertEqual(self.list_rows("lines", capture, "line", "--sort=line"), [(7,), (9,), (None,)])
        self.assertEqual(self.list_rows("lines", capture, "line", "--sort=line", "--reverse"), [(9,), (7,), (None,)])

    def test_hide_unknown_omits_the_cost_without_a_line(self) -> None:
        capture = self.write_recording("app.jfr", [0, 0, 7])
        self.assertEqual(self.list_rows("lines", capture, "self"), [(2,), (1,)])
        self.assertEqual(self.list_rows("lines", capture, "line,self", "--hide-unknown"), [(7, 1)])

    def test_samples_are_listed_by_time_or_weight(self) -> None:
        self.assertEqual(self.list_rows("samples", PERF_SCRIPT, "time,thread,weight,stack", "--metric=cpu-clock"),
                         [(0, "reader", 300, ["main", "parse"]), (10**9, "reader", 100, ["main", "copy"]), (2 * 10**9, "writer", 600, ["main", "copy"])])
        self.assertEqual(self.list_rows("samples", PERF_SCRIPT, "weight", "--metric=cpu-clock", "--sort=weight", "--from=0.5"), [(600,), (100,)])

    def test_hierarchy_counts_a_sample_once_in_each_package(self) -> None:
        expected = [(["app"], 70, 100), (["app", "app.Cart"], 60, 60), (["app", "app.Main"], 10, 100), (["lib"], 30, 30), (["lib", "lib.List"], 30, 30)]
        self.assertEqual(self.list_rows("hierarchy", BEFORE, "path,self,total"), expected)

    def test_a_method_after_the_separator_may_start_with_a_dash(self) -> None:
        process = self.run_program("callers", "--columns=total", "--format=csv", self.write("main;-init 4\n"), "--", "-init")
        self.assertEqual(process.stdout.decode().splitlines(), ["total", "4", "4"])

    def test_invalid_values_name_their_option(self) -> None:
        self.assert_usage_error("--columns: there is no column “cost”. Choose from name,", "top", "--columns=name,cost")
        self.assert_usage_error("--sort: there is no column “cost”", "top", "--sort=cost")
        self.assert_usage_error("--reverse needs --sort", "top", "--reverse")
        self.assert_usage_error("There is no metric “cache”", "top", "--with-metric=cache")
        self.assert_usage_error("--by: “” is not a level", "breakdown", "--by=")
        self.assert_usage_error("--fail-above must be at least 0, but is -5", "diff", "--baseline-to=1", "--fail-above=-5")


class TwoSidedTableTest(TableCase):
    def test_each_table_compares_two_files(self) -> None:
        baseline = f"--baseline={self.write(BEFORE, 'before')}"
        run, sort, add = (100, 200, 0), (30, 170, 55), (60, 20, -50)
        for command, arguments, expected in (
                ("top", (), [sort, add, (10, 10, -5)]), ("lines", (), [sort, add, (10, 10, -5)]), ("tree", (), [run, sort, add]),
                ("callers", ("add",), [add, add]), ("callees", ("run",), [run, sort, add]), ("breakdown", ("--by=package",), [sort, (70, 30, -55)]),
                ("hierarchy", (), [sort, sort, (70, 30, -55), add, (10, 10, -5)])):
            with self.subTest(command):
                self.assertEqual(self.list_rows(command, AFTER, "before,after,change", *arguments, baseline), expected)

    def test_a_baseline_may_be_a_thread_or_a_time_range(self) -> None:
        for options in ("--baseline-thread=reader", "--thread=writer"), ("--baseline-to=1.5", "--from=1.5"):
            self.assertEqual(self.list_rows("top", PERF_SCRIPT, "name,before,after,change", "--metric=cpu-clock", "--basis=absolute", *options),
                             [("copy", 100, 600, 500), ("main", 0, 0, 0), ("parse", 300, 0, -300)])

    def test_ratio_and_hot_cold_add_the_second_metric(self) -> None:
        self.assertEqual(self.list_rows("tree", PERF_SCRIPT, "name,ratio", "--metric=cpu-clock", "--ratio=page-faults"),
                         [("main", 12.5), ("copy", 10), ("parse", 30)])
        self.assertEqual(self.list_rows("breakdown", PERF_SCRIPT, "total,off_cpu", "--by=thread", "--metric=cpu-clock", "--hot-cold=offcpu-time"),
                         [(600, 4000), (400, 0)])

    def test_the_notices_of_the_second_metric_are_printed(self) -> None:
        process = self.run_program("top", self.write(PERF_SCRIPT), "--metric=page-faults", "--ratio=cpu-clock")
        self.assertIn(b"cpu-clock has only 3 samples", process.stderr)

    def test_lines_of_two_files_have_a_notice(self) -> None:
        before, after = self.write_recording("before.jfr", [7]), self.write_recording("after.jfr", [8])
        self.assertIn(b"matched by number", self.run_program("lines", after, "--baseline", before).stderr)
        process = self.run_program("lines", after, "--baseline-thread=main")
        self.assertEqual(process.returncode, 0)
        self.assertNotIn(b"matched by number", process.stderr)

    def test_an_option_that_would_have_no_effect_is_rejected(self) -> None:
        for options in ("--baseline=capture",), ("--baseline-thread=reader",), ("--hot-cold=offcpu-time",):
            self.assert_usage_error("Use only one of --ratio, --hot-cold", "top", "--ratio=page-faults", *options)
        self.assert_usage_error("--basis=absolute needs a baseline", "top", "--basis=absolute")
        self.assert_usage_error("--basis: “sum” is not a basis", "top", "--basis=sum")

    def test_hot_cold_needs_time_on_and_off_the_cpu(self) -> None:
        for on_cpu, off_cpu in ("offcpu-time", "offcpu-time"), ("offcpu-time", "cpu-clock"), ("cpu-clock", "page-faults"):
            self.assert_usage_error(f"they are “{on_cpu}” and “{off_cpu}”", "top", f"--metric={on_cpu}", f"--hot-cold={off_cpu}")

    def test_an_invalid_baseline_range_names_the_baseline_options(self) -> None:
        self.assert_usage_error("--baseline-from must be before --baseline-to", "top", "--baseline-from=2", "--baseline-to=1")
        self.assert_usage_error("--baseline-from and --baseline-to cannot be used", "top", "--baseline-to=1", capture=BEFORE)
