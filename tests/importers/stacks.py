"""ITRACE, honest-profiler, HPROF, thread dumps and pprof."""
import gzip
import struct

from support import reports
from support.case import Case, ROOT, SAMPLE
from support.reports import hpl_frame, hpl_sample, hpl_texts, message, pprof_sample

FIXTURES = ROOT / "tests/fixtures"

HPL = (hpl_texts(4, 77, "main") + hpl_sample(2, 77, 100) + hpl_frame(1, 12) + hpl_texts(31, 1, "Cart.java", "Lshop/Cart;", "", "total", "(I)J", "")
       + hpl_frame(2, 5) + hpl_sample(-2, -5, 101) + hpl_sample(2, 77, 102) + hpl_frame(9, -100) + hpl_frame(2, 6)
       + struct.pack(">biq", 1, 1, 0) + struct.pack(">biq", 2, -3, 2) + hpl_texts(3, 2, "Shop.java", "Lshop/Shop;", "main"))

STRINGS = ["", "samples", "count", "cpu", "nanoseconds", "main.main", "net/http.(*conn).serve", "main.add", "a.go", "/bin/shop", "span", "pay", "thread"]
PPROF_HEAD = message((1, message((1, 1), (2, 2))), (1, message((1, 3), (2, 4))))
PPROF_TABLES = message(
    (3, message((1, 4), (5, 9))),
    (4, message((1, 70), (2, 4), (4, message((1, 30), (2, 8))), (4, message((1, 20), (2, 40))))),
    (4, message((1, 50), (2, 4), (4, message((1, 10), (2, 5))))),
    (4, message((1, 60), (2, 4), (3, 0x1234))),
    *((5, message((1, key), (2, name), (4, 8))) for key, name in ((10, 5), (20, 6), (30, 7))),
    *((6, text.encode()) for text in STRINGS))
PPROF = (PPROF_HEAD + pprof_sample([70, 50], [3, 30], message((1, 10), (2, 11)))
         + message((2, message((1, 60), (1, 50), (2, 1), (2, 10), (3, message((1, 12), (2, 11)))))) + pprof_sample([], [2, 20]) + PPROF_TABLES)


def column(case, capture, key, *options):
    return {row["name"]: row[key] for row in case.ask("top", capture, *options)["rows"] if row[key]}


class Itrace(Case):
    ARC = (FIXTURES / "itrace.arc").read_text()

    def test_calls_and_returns_are_inferred(self):
        self.assertEqual(self.stacks(self.ARC), {"main": 16, "main;Cart::total": 31, "main;Cart::total;sum": 11, "main;Cart::total;sum;Int_0x20": 2,
                                                 "main;Cart::total;sum;timer": 7, "main;sum": 8, "inner": 3, "outer": 9})
        self.assertEqual(column(self, self.ARC, "calls", "--thread=worker"), {"main": 1, "Cart::total": 1, "sum": 2, "Int_0x20": 1, "timer": 1})
        self.assertEqual(self.notices(self.ARC), {})

    def test_modules_and_lines(self):
        self.assertEqual(self.groups(self.ARC, "module")["C:\\my shop\\cart.dll"], 31)
        self.assertEqual({row["line"]: row["self"] for row in self.ask("lines", self.ARC, "sum")["rows"]}, {31: 13, 32: 6})

    def test_damage_is_placed(self):
        self.assertIn("line 6", self.notices(self.ARC.replace("30 @", "3x @"))["unparsed-lines"])


class Hpl(Case):
    def test_methods_are_named_after_their_use(self):
        self.assertEqual(HPL, (FIXTURES / "honest-profiler.hpl").read_bytes())
        self.assertEqual(self.stacks(HPL), {"shop.Shop.main;shop.Cart.total": 1, "[GC active]": 1, "shop.Shop.main;[unknown]": 1, "shop.Shop.main": 1})
        self.assertEqual(self.groups(HPL, "thread"), {"main": 2, "[thread not recorded]": 2})
        self.assertEqual(self.selves(HPL, "--from=0.5", "--to=1.5"), {"[GC active]": 1})
        self.assertEqual(self.notices(HPL + bytes(100)), {})

    def test_damage_is_placed(self):
        self.assertIn(f"offset {len(HPL)} is damaged", self.notices(HPL + b"\x63" + HPL)["incomplete-file"])
        cut = HPL + hpl_sample(3, 77, 103) + hpl_frame(1, 12) + hpl_frame(2, 5)[:7]
        self.assertEqual(self.stacks(cut)["[truncated];shop.Cart.total"], 1)
        self.assertIn("incomplete-file", self.notices(cut))


class Hprof(Case):
    TEXT = (FIXTURES / "hprof.txt").read_text()

    def test_the_last_table_counts(self):
        self.assertEqual(self.stacks(self.TEXT), {"shop.Shop.main;shop.Cart.total": 12, "[other]": 1,
                                                  "[truncated];shop.Shop.serve;shop.Shop$$Lambda.run;shop.Cart.total;java.lang.Object.wait": 7})
        self.assertEqual(self.groups(self.TEXT, "thread")["main, first"], 19)
        self.assertEqual(set(self.notices(self.TEXT)), {"truncated-stacks", "clipped-rows"})

    def test_times_come_from_percentages(self):
        self.assertEqual(self.selves(self.TEXT, "--metric=time"), {"shop.Cart.total": 151e6, "java.lang.Object.wait": 40e6, "[other]": 9e6})
        self.assertEqual(column(self, self.TEXT, "calls", "--metric=time"), {"shop.Cart.total": 40, "java.lang.Object.wait": 3})

    def test_sites(self):
        self.assertEqual(self.totals(self.TEXT), {"cpu": 20, "time": 200e6, "live": 1000, "live-objects": 7, "alloc": 1200, "alloc-objects": 11})
        self.assertEqual(self.groups(self.TEXT, "detail", "--metric=alloc"), {"char[]": 1000, "shop.Cart": 200})

    def test_version_one(self):
        text = ("JAVA PROFILE 1.0, created 2001\n--------\nCPU SAMPLES BEGIN (50 samples, 60 ticks, depth 1)\nrank self accum method\n"
                " 1 80.00% 80.00% shop/Cart.total(I)J\nCPU SAMPLES END\n")
        self.assertEqual(self.selves(text), {"shop.Cart.total": 40, "[other]": 10})

    def test_pairs_make_no_stacks(self):
        pairs = FIXTURES / "hprof-pairs.txt"
        self.assertEqual(self.stacks(pairs), {"shop.Cart.total": 15, "shop.Shop.main": 1})
        self.assertEqual(self.groups(pairs, "detail"), {"shop.Shop.main": 12, "shop.Shop.serve": 3, "<unknown caller>": 1})

    def test_damage_is_placed(self):
        self.assertIn("line 33", self.notices(self.TEXT.replace("12 300001", "12 399999"))["unparsed-lines"])
        self.assertIn("line 34", self.notices(self.TEXT[:self.TEXT.rindex("CPU SAMPLES END")])["incomplete-file"])

    def test_a_heap_dump_is_named(self):
        for version in b"12":
            self.assertIn("heap dump", self.refusal(b"JAVA PROFILE 1.0.%c\0\0\0\0\x08" % version + bytes(40)))


class ThreadDumps(Case):
    TEXT = (FIXTURES / "jstack.txt").read_text()

    def test_each_thread_of_each_dump_is_a_sample(self):
        self.assertEqual(self.stacks(self.TEXT), {"shop.Shop.main;shop.Shop$$Lambda.run;shop.Cart.total": 1, "java.lang.Thread.run;shop.Cart.total": 1,
                                                  "java.lang.Thread.run;java.lang.Thread.sleep": 1, "[no stack]": 1})
        self.assertEqual(self.groups(self.TEXT, "thread"), {'main "one"': 1, "worker": 2, "VM Thread": 1})
        self.assertEqual(self.groups(self.TEXT, "detail", "--thread=78"), {"BLOCKED": 1, "TIMED_WAITING": 1})
        self.assertEqual(self.selves(self.TEXT, "--from=1"), {"java.lang.Thread.sleep": 1})
        self.assertEqual(list(self.notices(self.TEXT)), ["deadlock"])

    def test_a_folder(self):
        middle = self.TEXT.index("2027-01-02 07:11:54")
        for name, text in (("1.txt", self.TEXT[:middle]), ("2.txt", self.TEXT[middle:]), ("notes", "Taken on Monday.\n")):
            self.write(text, f"dumps/{name}")
        self.assertEqual(self.stacks(self.folder / "dumps"), self.stacks(self.TEXT))

    def test_other_writers(self):
        for text in ('"main" Id=1 BLOCKED on a.L@1 owned by "b" Id=2\n\tat a.B.f(B.java:1)\n\tat a.B.main(B.java:2)\n',
                     '77\n2027-01-02T07:11:52.5Z\n21.0.2\n\n#1 "main"\n      java.base/a.B.f(B.java:1)\n      a.B.main(B.java:2)\n',
                     "Thread 7: (state = IN_JAVA)\n - a.B.f(int) @bci=3, line=1 (Compiled frame)\n - a.B.main() @bci=0, line=2 (Interpreted frame)\n",
                     '"carrier" #1 tid=0x1\n\tat a.B.main(B.java:2)\n   Mounted virtual thread #21\n\tat a.B.f(B.java:1)\n'):
            self.assertEqual(self.stacks(text), {"a.B.main;a.B.f": 1})
            self.assertEqual([row["line"] for row in self.ask("lines", text, "B.f")["rows"]], [1])

    def test_a_log_line_inside_a_stack(self):
        text = self.TEXT.replace("\tat app//", "INFO sold one\n\tat app//")
        self.assertEqual(self.stacks(text), self.stacks(self.TEXT))
        self.assertIn("line 10", self.notices(text)["unparsed-lines"])

    def test_an_exception_is_no_dump(self):
        self.assertIn("not those of", self.refusal('Exception in thread "main" java.lang.Error\n\tat a.B.f(B.java:1)\n'))


class Pprof(Case):
    def test_inlining_labels_and_ids(self):
        self.assertEqual(PPROF, (FIXTURES / "pprof.pb").read_bytes())
        self.assertEqual(self.stacks(gzip.compress(PPROF)), {"main.main;net/http.(*conn).serve;main.add": 30, "main.main;[unknown]": 10, "[no stack]": 20})
        self.assertEqual(self.totals(PPROF), {"cpu": 60, "samples": 6})
        self.assertEqual(column(self, PPROF, "self_samples")["main.add"], 3)
        self.assertEqual((self.groups(PPROF, "detail")["span=pay"], self.groups(PPROF, "thread")["pay"]), (30, 10))

    def test_the_default_column(self):
        self.assertEqual(self.ask("info", PPROF)["default_metric"], "cpu")
        self.assertEqual(self.ask("info", PPROF + message((14, 1)))["default_metric"], "samples")

    def test_negative_values_are_kept_apart(self):
        capture = PPROF + pprof_sample([50], [0, -7])
        self.assertEqual(self.totals(capture), {"cpu": 60, "samples": 6, "cpu:negative": 7})
        self.assertIn("negative-values", self.notices(capture))

    def test_damage_is_placed(self):
        self.assertIn(f"offset {len(PPROF_HEAD)}", self.refusal(PPROF[:len(PPROF_HEAD) + 5]))
        self.assertIn(f"offset {len(PPROF)}", self.notices(PPROF + b"\x12\x7f")["incomplete-file"])
        self.assertIn(f"offset {len(PPROF) + 2}", self.notices(PPROF + pprof_sample([99], [1, 1]))["damaged-records"])
        self.assertIn("63 bits", self.refusal(PPROF + pprof_sample([50], [1, 2**63 - 1])))

    def test_an_export_reads_back(self):
        for capture, *options in ((SAMPLE,), (SAMPLE, "--fold-recursion", "--to=1"), (FIXTURES / "itrace.arc", "--drop=timer"),
                                  (FIXTURES / "oprofile.xml",), (FIXTURES / "tprof.out",), (FIXTURES / "hprof.txt", "--metric=alloc"),
                                  (self.write("a;b 1.25\na 2\n", "fractions"),)):
            exported = self.folder / "out.pb.gz"
            self.assertEqual(self.run_program("export", capture, "-o", exported, *options).returncode, 0)
            for command, *more in (("top",), ("tree",), ("breakdown", "--by=process,thread,module,class,detail")):
                self.assertEqual(self.ask(command, exported, *more)["rows"], self.ask(command, capture, *more, *options)["rows"], capture)


class Large(Case):
    def test_blocks_and_streams_change_nothing(self):
        for name in reports.GENERATORS:
            with self.subTest(name):
                capture = reports.generate(name, 2_500_000 if name == "hpl" else 1_000_000)
                self.assertFalse({"unparsed-lines", "incomplete-file"} & set(self.notices(capture)))
                self.assertEqual(self.ask("top", gzip.compress(capture, 1)), self.ask("top", capture))
