"""Event spellings, separators and format detection of perf script and perf stat."""
import json

from importers.counts import totals
from importers.perf import sample
from support.case import Case

SEPARATORS = [",", ";", "\t", "|", ":", "@", " ", ", ", " | ", "::", "-", ".", "/", "=", "<>", "SEP", "→"]
COUNT_ROWS = [
    ["1.25", "msec", "task-clock:u", "1250000", "100.00", "0.418", "CPUs utilized"],
    ["<not supported>", "", "branch-misses", "0", "100.00", "", ""],
    ["70", "", "cpu/event=0x3c,umask=0/u", "1250000", "50.00", "56.000", "K/sec"],
    ["", "", "", "", "", "0.52", "stalled cycles per insn"],
    ["9", "", "9p:9p_client_req", "1250000", "100.00", "", ""],
    ["17", "", "cycles [cpu_core]", "1250000", "100.00", "", ""],
]
EXPECTED_TOTALS = {"task-clock:u": 1250000, "cpu/event=0x3c,umask=0/u": 70, "9p:9p_client_req": 9, "cpu_core/cycles/": 17}


class StatSpellings(Case):
    def test_any_separator(self):
        for separator in SEPARATORS:
            for prefix in [], ["     1.000000000"], ["CPU3"], ["     1.000000000", "S0-D0-C1", "2"], ["kworker/0:1-77"]:
                with self.subTest(separator=separator, prefix=prefix):
                    info = self.ask("info", "".join(separator.join(prefix + row) + "\n" for row in COUNT_ROWS))
                    self.assertEqual({metric["id"]: metric["total"] for metric in info["metrics"]}, EXPECTED_TOTALS)
                    self.assertEqual({notice["kind"] for notice in info["notices"]}, {"not-counted", "multiplexed"})

    def test_variance_with_any_separator(self):
        for separator in SEPARATORS:
            with self.subTest(separator):
                text = separator.join(["1.25", "msec", "task-clock", "12.14%", "1250000", "25.00", "", ""]) + "\n"
                self.assertEqual([(row["value"], row["running"]) for row in self.ask("counters", text)["rows"]], [(1250000, 0.25)])

    def test_pmu_suffix_in_every_form(self):
        counts = {"cycles:u [cpu_core]": 30, "cycles:u [cpu_atom]": 8, "instructions:u [cpu_core]": 10, "instructions:u [cpu_atom]": 2}
        for text in (totals(*(f"{count}      {event}      (50.00%)" for event, count in counts.items())),
                     "".join(f"     1.000000000     {count}      {event}\n" for event, count in counts.items()),
                     "".join(f"{count},,{event},1000,100.00,,\n" for event, count in counts.items()),
                     "".join(json.dumps({"counter-value": str(count), "event": event}) + "\n" for event, count in counts.items())):
            with self.subTest(text):
                self.assertEqual(self.totals(text), {"cpu_core/cycles:u/": 30, "cpu_atom/cycles:u/": 8,
                                                     "cpu_core/instructions:u/": 10, "cpu_atom/instructions:u/": 2})
                self.assertEqual([row["value"] for row in self.ask("counters", text)["rows"] if row["name"] == "CPI"], [3, 4])

    def test_first_event_with_an_unusual_unit_is_kept(self):
        self.assertEqual(self.totals("2.00,MiB,llc_misses.mem_read,1000,100.00,,\n5,,cycles,1000,100.00,,\n"), {"llc_misses.mem_read": 2 << 20, "cycles": 5})

    def test_malformed_first_row_is_kept_or_reported(self):
        for prefix in "", "     1.000000000,CPU0,":
            last_row = f"{prefix}6,,faults,1000,100.00,,\n"
            self.assertEqual(self.totals(f"{prefix}5,,cycles,1000,NaN,,\n{last_row}"), {"cycles": 5, "faults": 6})
            self.assertIn("line 1", self.notices(f"{prefix}5x,,cycles,1000,100.00,,\n{last_row}")["unparsed-lines"])

    def test_rows_saved_by_a_spreadsheet(self):
        for row in ('"1,234",,"cpu/event=1,umask=2/","5,000",50.00,,', "1.234;;cpu/event=1,umask=2/;5.000;50,00;;",
                    '1234,,"cpu/event=1,umask=2/",5000.0,50.00,,'):
            with self.subTest(row):
                self.assertEqual([(counter["name"], counter["value"], counter["running"]) for counter in self.ask("counters", row + "\n")["rows"]],
                                 [("cpu/event=1,umask=2/", 1234, 0.5)])

    def test_malformed_count_is_reported(self):
        self.assertIn("line 2", self.notices("5,,cycles,1000,100.00,,\n7,,two words,1000,100.00,,\n6,,faults,1000,100.00,,\n")["unparsed-lines"])
        self.assertIn("line 4", self.notices(totals("CPU0    5      cycles", "CPU1    5x      cycles"))["unparsed-lines"])


class HybridEvents(Case):
    def get_totals(self, periods):
        return self.totals("".join(sample(f"app 7 1.0: {period} {event}:", "f") for event, period in periods.items()))

    def test_sum_covers_every_pmu(self):
        for pmus in ("cpu_core", "cpu_atom", "cpu_lowpower"), ("armv8_cortex_a55", "armv8_cortex_a78", "armv9_cortex_x2"):
            for spelling, expected_id in {"cycles/": "cycles", "cycles/u": "cycles:u", "cycles:P/": "cycles:P", "event=0x11/": "event=0x11"}.items():
                with self.subTest(pmus=pmus, spelling=spelling):
                    periods = {f"{pmu}/{spelling}": 10 ** index for index, pmu in enumerate(pmus)}
                    actual = self.get_totals(periods)
                    self.assertEqual(actual, {expected_id: 111, **periods})
                    self.assertEqual(next(iter(actual)), expected_id)

    def test_events_with_equal_terms_are_not_summed(self):
        for terms in "freq=99", "no-inherit", "cmask=1", "":
            periods = {f"cycles/{terms}/": 5, f"instructions/{terms}/": 7}
            self.assertEqual(self.get_totals(periods), periods)


class Scheduling(Case):
    def test_result_does_not_depend_on_the_thread_count(self):
        # Each part spans several blocks of the text reader.
        record_count = 12000
        path = self.write(sample(":8 7 1.0: cycles:", "f", "main") * record_count + sample(":9 7 2.0: 5 cycles:", "g", "main") * record_count)
        for thread_count in "1", "2", "8":
            info = self.ask("info", path, EMBERLINE_THREADS=thread_count)
            self.assertEqual([(metric["unit"], metric["total"]) for metric in info["metrics"]], [("cycles", 6 * record_count)])
            self.assertEqual([notice["kind"] for notice in info["notices"]], ["missing-periods"])
            self.assertEqual([row["path"] for row in self.ask("breakdown", path, "--by=thread", EMBERLINE_THREADS=thread_count)["rows"]], [[":9"]])


class ScriptDetection(Case):
    def test_stacks_of_other_tools_are_rejected(self):
        for name, record in {
            "bcc": "    vfs_read\n    read\n    -                dd (25036)\n        4\n\n",
            "bcc with addresses": "    ffffffff81234567 vfs_read\n    00007f0000001234 read\n    -                dd (25036)\n        4\n\n",
            "bpftrace": "@[\n\t7f0000001234 read+18 (/lib/libc.so.6)\n\t401136 main+9 (/app)\n]: 4\n",
        }.items():
            for record_count in 1, 3:
                with self.subTest(name, record_count=record_count):
                    self.assertNotIn("perf script text", self.run_program("info", self.write(record * record_count)).stdout.decode())

    def test_prose_with_an_indented_hexadecimal_word_is_rejected(self):
        self.assertIn("not those of", self.refusal("This is some prose.\n" * 700 + " * or else" + " " * 20 + "add one (or two)\n"))

    def test_sparse_layout_with_a_shell_prompt_is_accepted(self):
        self.assertEqual(self.stacks("$ perf script\n\n" + sample("app 7", "f", "main") * 2 + "$ exit\n").get("main;f"), 2)
