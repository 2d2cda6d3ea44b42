from support.case import Case

TRACES = ("4 \n2 2 \tShop$$Lambda$1.471910020.run(UnknownFile:-1)\n\t.(:-77)\n\n6 2 \tp.Shop.hash(Shop.java:23)\n\tp.Shop.main(Shop.java:47)\n\n"
          "Total trace count = 12, Total traces = 3\n\n\nHot methods:\n         6 \tp.Shop.hash(Shop.java:23)\nFailures:\nInstances    Reason\n"
          + "".join(f"{count:<12} Some reason.\n" for count in (5, 0, 1, 0, 0, 3, 0, 0, 0, 0, 0)))
NEW_STYLE = """
 JPROF 9.0 (JVMTI)
 Base Values:

  PTT_INSTS  :: Per Thread Instructions
  PTT_CYCLES :: Per Thread Cycles

 Column Labels:

  LV         :: Level of Nesting       (Call Depth)
  NAME       :: Name of Method or Thread

 Process_Number_ID=4711

  LV CALLS CEE PTT_INSTS PTT_CYCLES  CPI       TS NAME
   0     0   1         0          7 0.00 00000a1f 00001268_main
   1     1   5       900       1500 1.67 00000a2f I:shop/Shop.main([Ljava/lang/String;)V
   2     3   2     42000      61000 1.45 00000a3f I:shop/Shop.hash(Ljava/lang/String;)J
   3     2   0        10         20 2.00 00000a4f J:shop/Shop.hash(Ljava/lang/String;)J
   2     1   0       100        300 3.00 00000a5f C:shop/Shop.hash(Ljava/lang/String;)J
   2     1   0         1          2 2.00 00000a6f U:libc.so(memcpy)
"""
TRACE = """ Units :: Raw Cycles
       0 pidtid 00000554_main
       0 > I:Shop.main([Ljava/lang/String;)V 00000554_unknown_thread
     100 > I:Shop.load(I)V 00000554_main
       9 > J:Shop.load(I)V 00000555_helper
     999 ? ev_3_GC_START 00000554_main
### I2J_undo
     300 > J:Shop.parse()V 00000554_main
     400 < J:Shop.load(I)V 00000554_main
      50 < I:Shop.main([Ljava/lang/String;)V 00000554_main
"""


class Folded(Case):
    def test_names_marks_and_repeats(self):
        text = "# a comment\n\nmy app;java/util/Map.get_[j];p/A.f_[i];read_[k] 2\nmy app;java.util.Map.get 3\nmy app;net/http.Get 5000000000\nmy app;java.util.Map.get 1\n"
        self.assertEqual(self.stacks(text), {"my app;java.util.Map.get;p.A.f;read": 2, "my app;java.util.Map.get": 4, "my app;net/http.Get": 5_000_000_000})
        self.assertEqual(self.groups(text, "module"), {"[no module]": 5_000_000_000, "JITCODE": 4, "[kernel]": 2})
        self.assertNotIn("p.A.f", "".join(self.stacks(text, "--fold-inlined")))

    def test_fractions(self):
        self.assertEqual(self.selves("a;b 2\na;c 0.125\na;d 1.5\n"), {"b": 2, "c": 0.125, "d": 1.5})

    def test_two_columns_only_if_every_line_has_them(self):
        self.assertEqual(self.totals("a;b 1 2\na;c 0 5\n"), {"after": 7, "before": 1})
        self.assertEqual(self.selves("a;worker 1 2\na;c 5\n"), {"worker 1": 2, "c": 5})

    def test_prose_is_not_folded(self):
        self.assertIn("not those of", self.refusal("We met in room 12\nIt was over by 5\nBye\n"))


class Traces(Case):
    def test_stacks_and_failed_walks(self):
        self.assertEqual(self.stacks(TRACES), {"p.Shop.main;p.Shop.hash": 6, "[unknown];Shop$$Lambda.run": 2, "[non-Java thread]": 5, "[unknown Java frame]": 3, "[GC active]": 1})
        self.assertEqual(self.notices(TRACES), {})

    def test_without_its_end(self):
        text = TRACES[:TRACES.index("\tp.Shop.main")]
        self.assertEqual(self.selves(text), {"[failed walk]": 4, "Shop$$Lambda.run": 2})
        self.assertIn("incomplete-file", self.notices(text))

    def test_stacks_of_128_frames_are_truncated(self):
        text = "1 128 " + "\tA.f(A.java:1)\n" * 128 + "\nTotal trace count = 1, Total traces = 1\n"
        self.assertEqual(self.ask("tree", text)["rows"][0]["name"], "[truncated]")
        self.assertIn("truncated-stacks", self.notices(text))


class CallTree(Case):
    def test_new_header(self):
        self.assertEqual(list(self.totals(NEW_STYLE).items()), [("PTT_CYCLES", 62829), ("PTT_INSTS", 43011), ("CALLS", 8)])
        self.assertEqual({row["name"]: (row["self"], row["total"], row["calls"]) for row in self.ask("top", NEW_STYLE)["rows"]},
                         {"shop.Shop.hash": (61020, 61020, 5), "shop.Shop.main": (1500, 62822, 1), "[compiling shop.Shop.hash]": (300, 300, 1), "[no stack]": (7, 7, 0), "memcpy": (2, 2, 1)})

    def test_a_merged_method_passes_on_cost_but_not_calls(self):
        self.assertEqual([(row["self"], row["calls"]) for row in self.ask("top", NEW_STYLE, "--merge=hash")["rows"][:1]], [(62520, 1)])
        self.assertEqual([(row["total"], row["total_samples"]) for row in self.ask("breakdown", NEW_STYLE, "--merge=hash", "--by=method")["rows"][:1]], [(62520, 1)])

    def old_style(self, *declarations, rows):
        columns = ["BASE", "BASE-1"][:len(declarations)]
        return "".join(f"  {column} :: {text}\n" for column, text in zip(columns, declarations)) + f" : LV = Level\n LV CALLS CEE {' '.join(columns)} DELTA NAME\n" + rows

    def test_old_header_scales_and_misnamed_bytes(self):
        rows = "0 0 0 0 0 main\n1 1 0 5 99 A.f()V\n"
        for declaration, expected in {"RAW_CYCLES": ("RAW_CYCLES", "cycles", 5), "RAW_CYCLES ( scaled by 10E+03 )": ("RAW_CYCLES", "cycles", 5000),
                                      "RAW_CYCLES ( reported as 10E-03 seconds )": ("RAW_CYCLES", "ns", 5_000_000), "RAW_CYCLES (Callstack Allocated Bytes samples)": ("ALLOC_BYTE", "bytes", 5),
                                      "Callstack Samples": ("SAMPLES", "samples", 5)}.items():
            metric = self.ask("info", self.old_style(declaration, rows=rows))["metrics"][0]
            self.assertEqual((metric["id"], metric["unit"], metric["total"]), expected)

    def test_object_rows_of_both_kinds_count_once(self):
        children = "0 0 0 0 0 0 main\n1 1 0 0 0 0 A.f()V\n2 0 0 2 48 0 (java/lang/String)\n2 0 0 1 16 0 (CHAR[])\n"
        records = "0 0 0 0 0 0 main\n1 1 0 3 64 0 A.f()V\n  -- 2 48 java/lang/String\n  -- 1 16 CHAR[]\n"
        for rows in children, records:
            text = self.old_style("Callflow Allocated Objects", "Callflow Allocated Bytes", rows=rows)
            self.assertEqual(self.groups(text, "method,detail"), {"A.f": 64, "A.f;java.lang.String": 48, "A.f;char[]": 16})

    def test_a_skipped_level_and_a_second_dump(self):
        self.assertIn("line 22", self.notices(NEW_STYLE + "   5 1 0 1 1 1 1 J:A.f()V\n")["unparsed-lines"])
        self.assertEqual(self.totals(NEW_STYLE * 2), self.totals(NEW_STYLE))
        self.assertIn("several dumps", self.notices(NEW_STYLE * 2)["other-files"])


class CallTrace(Case):
    def test_numbers_go_to_the_method_that_was_running(self):
        self.assertEqual(self.stacks(TRACE), {"Shop.main": 150, "Shop.main;Shop.load": 300, "Shop.main;Shop.load;Shop.parse": 400, "[no stack]": 9})
        self.assertEqual(self.groups(TRACE, "thread"), {"main": 850, "helper": 9})
        self.assertEqual(self.selves(TRACE, "--metric=CALLS"), {"Shop.load": 2, "Shop.main": 1, "Shop.parse": 1})
        self.assertEqual(self.notices(TRACE), {})

    def test_exit_without_entry_encloses_all_so_far(self):
        self.assertEqual(self.stacks("1 > J:A.f()V t\n2 < J:A.f()V t\n4 < J:A.g()V t\n8 < J:A.h()V t\n"), {"A.h;A.g;A.f": 2, "A.h;A.g": 5, "A.h": 8})
