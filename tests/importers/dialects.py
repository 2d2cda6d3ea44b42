"""Folded stacks, thread dumps and pprof as different tools write them."""
from support.case import Case
from support.reports import message, pprof_sample


def get_function_rows(case, capture):
    return {(row["name"], row["module"], row["signature"]): row["self"] for row in case.ask("top", capture)["rows"] if row["self"]}


def get_line_rows(case, capture):
    return {(row["name"], row["file"], row["line"]): row["self"] for row in case.ask("lines", capture)["rows"] if row["self"]}


def export_capture(case, capture, file_name):
    output_path = case.folder / file_name
    result = case.run_program("export", case.write(capture), "-o", output_path)
    case.assertEqual(result.returncode, 0, result.stderr)
    return output_path


def build_pprof(functions, samples, unit="count", module=""):
    """`functions` lists (name, file); each of `samples` is (function index, value, [(label key, label value)])."""
    strings = {"": 0}

    def intern_string(text):
        return strings.setdefault(text, len(strings))

    body = message((1, message((1, intern_string("cost")), (2, intern_string(unit)))), (3, message((1, 1), (5, intern_string(module)))))
    for function_id, (name, path) in enumerate(functions, 1):
        body += message((5, message((1, function_id), (2, intern_string(name)), (4, intern_string(path)))),
                        (4, message((1, function_id), (2, 1), (4, message((1, function_id), (2, 7))))))
    for index, value, labels in samples:
        body += pprof_sample([index + 1], [value], *(message((1, intern_string(key)), (2, intern_string(text))) for key, text in labels))
    return body + message(*((6, text.encode()) for text in strings))


class FoldedCounts(Case):
    def test_unambiguous_notations(self):
        for count, expected in (("1e6", 1_000_000), ("1.5E+03", 1500), ("1.234e3", 1234), ("25e-1", 2.5), ("1,234,567", 1_234_567), ("1.234.567", 1_234_567),
                                ("12,34,567", 1_234_567), ("1'234", 1234), ("1_234", 1234), ("1,234.5", 1234.5), ("1.234,5", 1234.5), ("3,5", 3.5),
                                ("0,125", 0.125), (".5", 0.5), ("7.", 7), ("+7", 7), ("1.8e+18", 18 * 10**17), ("1\N{NARROW NO-BREAK SPACE}234", 1234)):
            with self.subTest(count):
                capture = f"main;parse {count}\nmain;render 2\n"
                self.assertEqual(self.selves(capture), {"parse": expected, "render": 2})
                self.assertEqual(self.notices(capture), {})

    def test_other_counts_decide_the_decimal_separator(self):
        for first, second, expected in (("1,234", "1,000,000", 1234), ("1,234", "2,5", 1.234), ("1.234", "2,5", 1234), ("1.234", "2.5", 1.234)):
            with self.subTest(first=first, second=second):
                capture = f"main;parse {first}\nmain;render {second}\n"
                self.assertEqual(self.selves(capture)["parse"], expected)
                self.assertEqual(self.notices(capture), {})

    def test_ambiguous_separator_raises_a_notice(self):
        for count, expected in (("1,234", 1234), ("1.234", 1.234)):
            capture = f"main;parse {count}\nmain;render 766\n"
            self.assertEqual(self.selves(capture)["parse"], expected)
            self.assertEqual(list(self.notices(capture)), ["ambiguous-counts"])

    def test_malformed_count_in_the_first_line_is_reported(self):
        for count in ("NaN", "-5", "12ms", "1,2,3", "1e", "1e30", "1..2", ".", "1,23,"):
            with self.subTest(count):
                capture = f"main;parse {count}\nmain;render 2\n"
                self.assertEqual(self.selves(capture), {"render": 2})
                self.assertIn("line 1", self.notices(capture)["unparsed-lines"])

    def test_underflow_raises_a_notice(self):
        self.assertEqual(list(self.notices("main;parse 1e-9\nmain;render 2\n")), ["rounded-counts"])

    def test_repeated_stack_means_one_column(self):
        capture = "main;step 1 7\nmain;step 2 3\n"
        self.assertEqual(self.selves(capture), {"step 1": 7, "step 2": 3})
        self.assertEqual(list(self.notices(capture)), ["ambiguous-columns"])

    def test_callers_decide_the_column_count(self):
        for capture, expected in (("main;step 1 7\nmain;step 1;task 2 3\n", {"samples": 10}),
                                  ("main;step 1 7\nmain;step 2 3\nmain;step;task 4 5\n", {"before": 7, "after": 15})):
            self.assertEqual(self.totals(capture), expected)
            self.assertEqual(self.notices(capture), {})

    def test_missing_column_is_reported(self):
        capture = "main;a 1 2\nmain;a;x 3 4\nmain;b 5\nmain;c 6 7\n"
        self.assertEqual(self.totals(capture), {"before": 10, "after": 13})
        self.assertIn("line 3", self.notices(capture)["unparsed-lines"])

    def test_extra_numbers_raise_a_notice(self):
        for capture in ("main;a 1 2 3\nmain;b 4 5 6\n", "main;a 1 234\nmain;b 766\n", "m;a 1 2\nm;b 3 4\nm;c 5\nm;d 6 7\n"):
            self.assertEqual(list(self.notices(capture)), ["ambiguous-columns"])

    def test_other_text_is_rejected(self):
        for text in ("1 2\n3 4\n", "cpu 1 2 3 4\ncpu0 5 6 7 8\n", "int a; // 1\nint b; // 2\n", "It was late; we left at 11\n",
                     '::1 - - "GET / HTTP/1.1" 200 512\n' * 3, '::1 - - "GET /;id=1 HTTP/1.1" 200 512\n' + '::1 - - "GET / HTTP/1.1" 200 512\n' * 7,
                     "Notes\non\nthe\nlast\nrun\nof\nthe\nbuild\nstatus 0\n", "Name;Date;Time\nAda;Jan 5\nBob;Feb 6\n" + "Eve;none\n" * 3):
            with self.subTest(text):
                self.refusal(text)


class FoldedFrames(Case):
    def test_semicolon_inside_a_name(self):
        capture = "main;<[[u8; 4]; 2] as Hash>::hash;copy 3\nmain;Lshop/Cart;::total 2\nmain; [a; b 1\n"
        self.assertEqual(self.selves(capture), {"copy": 3, "shop.Cart.total": 2, "b": 1})
        self.assertIn("main;<[[u8; 4]; 2] as Hash>::hash;copy", self.stacks(capture))

    def test_source_locations(self):
        for template, path in (("add ({path}:{line})", "cart.py"), ("add ({path}:{line})", "C:\\Program Files (x86)\\cart.py"),
                               ("add ({path}:{line}:3)", "cart.js"), ("add - {path}:{line}", "lib/cart.rb"), ("add - {path}:{line}", "bin/rails"),
                               ("{path}:{line} - add", "cart.php"), ("{path}:add:{line}", "/srv/cart.py"), ("{path}:add:{line}", "C:\\srv\\cart.py"),
                               ("{path}:add:{line}", "<frozen os>"), ("{path}:{line}:in 'add'", "cart.rb")):
            with self.subTest(template=template, path=path):
                capture = "".join(f"main;{template.format(path=path, line=line)} {count}\n" for line, count in ((7, 5), (9, 3)))
                self.assertEqual(self.selves(capture), {"add": 8})
                self.assertEqual(get_line_rows(self, capture), {("add", path, 7): 5, ("add", path, 9): 3})

    def test_frames_without_a_line(self):
        capture = "main;add (cart.py) 1\nmain;read (libc.so.6) 2\nmain;each [c function] - (unknown):0 3\nmain;read+52 4\nmain;read+0x38 5\n"
        self.assertEqual(get_function_rows(self, capture),
                         {("add", "cart.py", ""): 1, ("read", "libc.so.6", ""): 2, ("each [c function]", "", ""): 3, ("read", "", ""): 9})

    def test_other_names_are_unchanged(self):
        names = ["thread (0x7F12)", "GC (young)", "connect (10.0.0.1:80)", "GET - /cart", "C++17", "libc.so.6+0x12", "kworker/0:1:2"]
        self.assertEqual(self.selves("".join(f"main;{name} 1\n" for name in names)), dict.fromkeys(names, 1))

    def test_files_keep_functions_apart_in_exports(self):
        capture = "<module> (a.py:1);load (a.py:2) 7\n<module> (a.py:1);load (b.py:2) 3\n"
        for source in (capture, export_capture(self, capture, "out.folded"), export_capture(self, capture, "out.pb.gz")):
            self.assertEqual(get_function_rows(self, source), {("load", "a.py", ""): 7, ("load", "b.py", ""): 3})


ANDROID_DUMP = """----- pid 40 at 2027-03-01 08:00:00.500000000+0100 -----
Cmd line: com.example.notes

DALVIK THREADS (2):
"main" prio=5 tid=1 Native
  | group="main" sCount=1
  | sysTid=40 nice=0
  kernel: (couldn't read /proc/self/task/40/stack)
  kernel: do_wait+0x8c/0xb4
  native: #00 pc 0004c35c  /system/lib64/libc.so (read+8) (BuildId: 5812)
  native: #01 pc 0004c35c  /data/app/base.apk (offset 1000) (???)
  at notes.Disk.read(Native method)
  - locked <0x01> (a java.lang.Object)
  at notes.App.main(App.java:3)

"parser" daemon prio=5 tid=2 Runnable
  | sysTid=41 nice=0
  at notes.Tree.walk(Tree.java:5)
  ... repeated 2 times
  at notes.Tree.run(Tree.java:1)

----- end 40 -----

----- Waiting Channels: pid 40 at 2027-03-01 08:00:00 -----
Cmd line: com.example.notes

sysTid=40        do_wait

----- end 40 -----

----- pid 50 at 2027-03-01 08:00:02.500000000+0100 -----
Cmd line: /system/bin/netd

"netd" sysTid=50
    #00 pc 000a33b8  /system/lib64/libc.so (_ZN3net4pollEv+4)
    #01 pc 000a33b8  /system/bin/netd (main+12)

----- end 50 -----
"""

THREAD_HEADER = '"main" #1 prio=5 tid=0x01 nid=0x10 runnable\n'


class ThreadDumps(Case):
    def test_jhsdb_frames(self):
        for frames in ((" - a.B.f(int) @bci=3, line=4 (Compiled frame; information may be imprecise)\n"
                        " - a.B.main() @bci=0, line=2 (Interpreted frame)\n"),
                       (" - a.B.f(int) @bci=3, line=4, pc=0x01, Method*=0x02 (Compiled frame [deoptimized])\n"
                        " - a.B.main() @bci=0 (Interpreted frame)\n"),
                       ("0x00007f0000000001\t* a.B.f(int) bci:3 line:4 (Compiled frame)\n"
                        "\t* a.B.main() bci:0 line:2 (Interpreted frame)\n")):
            for header in (THREAD_HEADER, "Thread 16: (state = IN_JAVA)\n"):
                with self.subTest(header + frames):
                    self.assertEqual(self.stacks(header + frames), {"a.B.main;a.B.f": 1})
                    self.assertEqual([row["line"] for row in self.ask("lines", header + frames, "B.f")["rows"]], [4])

    def test_jhsdb_native_frames(self):
        capture = (f"----------------- 16 -----------------\n{THREAD_HEADER}0x00007f0000000001\t????????\n"
                   "0x00007f0000000002\ta.B.poll(int) + 0x13c (Native method)\n0x00007f0000000003\tThread::call_run() + 0x9f\n")
        self.assertEqual(self.stacks(capture), {"Thread::call_run;a.B.poll;[unknown]": 1})

    def test_failed_stack_walk_is_truncated(self):
        capture = ("Thread 16: (state = IN_JAVA)\n - a.B.f() @bci=3 (Compiled frame)\nError occurred during stack walking:\n"
                   "java.lang.NullPointerException\n\tat sun.jvm.hotspot.Tool.run(Tool.java:1)\n")
        self.assertEqual(self.stacks(capture), {"[truncated];a.B.f": 1})
        self.assertEqual(list(self.notices(capture)), ["truncated-stacks"])

    def test_android(self):
        self.assertEqual(self.stacks(ANDROID_DUMP), {"notes.App.main;notes.Disk.read;[unknown];read;do_wait": 1, "main;net::poll": 1,
                                                     "notes.Tree.run" + ";notes.Tree.walk" * 3: 1})
        self.assertEqual(self.groups(ANDROID_DUMP, "process"), {"com.example.notes": 2, "/system/bin/netd": 1})
        self.assertEqual(self.groups(ANDROID_DUMP, "detail", "--thread=41"), {"Runnable": 1})
        self.assertEqual(self.selves(ANDROID_DUMP, "--from=1.9"), {"net::poll": 1})
        self.assertEqual(self.notices(ANDROID_DUMP), {})

    def test_google_play_console(self):
        capture = ('"main" tid=1 Native\n"main" prio=5 tid=1 Native\n  #00  pc 0x00000000000a1c88  /system/lib64/libc.so (ioctl+8)\n'
                   "  at a.B.main (B.java:2)\n")
        self.assertEqual(self.stacks(capture), {"a.B.main;ioctl": 1})

    def test_carrier_threads_only(self):
        capture = THREAD_HEADER + "   Carrying virtual thread #2\n\tat a.Pool.run(Pool.java:1)\n   Mounted virtual thread #2\n\tat a.B.f(B.java:1)\n"
        self.assertEqual(self.stacks(capture), {"a.Pool.run;a.B.f": 1})

    def test_log_lines_inside_a_stack(self):
        capture = THREAD_HEADER + "\tat a.B.f(B.java:1)\nINFO first\nWARN Error count is 3\n\tat a.B.main(B.java:2)\n"
        self.assertEqual(self.stacks(capture), {"a.B.main;a.B.f": 1})
        self.assertIn("line 3", self.notices(capture)["unparsed-lines"])

    def test_no_frame_is_dropped_silently(self):
        for text, line_number in (("\nThread[worker,5,main]\n\tat a.C.run(C.java:1)\n", 5), ("\tat a.B.main(B.ja\n", 3),
                                  ("java.io.IOException: closed\n\tat a.C.run(C.java:1)\n", 3)):
            with self.subTest(text):
                capture = THREAD_HEADER + "\tat a.B.f(B.java:1)\n" + text
                self.assertEqual(self.stacks(capture), {"a.B.f": 1})
                self.assertIn(f"line {line_number}", self.notices(capture)["unparsed-lines"])

    def test_logged_exception_is_not_a_sample(self):
        capture = THREAD_HEADER + "\tat a.B.f(B.java:1)\n\nERROR failed\na.Failure: two\nlines\n\tat a.C.run(C.java:1)\n\t... 3 more\n"
        self.assertEqual(self.stacks(capture), {"a.B.f": 1})
        self.assertEqual(self.notices(capture), {})


class Pprof(Case):
    def test_file_is_part_of_the_identity(self):
        for paths, module, expected in ((("a.py", "b.py"), "", {("load", "a.py", ""): 7, ("load", "b.py", ""): 3}),
                                        (("a.c", "b.c"), "/bin/app", {("load", "app", " (a.c)"): 7, ("load", "app", " (b.c)"): 3}),
                                        (("a.c", "a.c"), "/bin/app", {("load", "app", ""): 10})):
            with self.subTest(paths):
                capture = build_pprof([("load", path) for path in paths], [(0, 7, []), (1, 3, [])], module=module)
                self.assertEqual(get_function_rows(self, capture), expected)
                self.assertEqual(get_function_rows(self, export_capture(self, capture, f"{paths[1]}.pb.gz")), expected)

    def test_go_package_initializer_is_one_function(self):
        capture = build_pprof([("shop.init", "a.go"), ("shop.init", "b.go")], [(0, 7, []), (1, 3, [])])
        self.assertEqual(get_function_rows(self, capture), {("shop.init", "", ""): 10})

    def test_filter_by_label(self):
        labels = ([("user", "ada"), ("zone", "eu")], [("zone", "eu"), ("user", "ada")], [("user", "ada")], [("user", 'ada, zone=eu "x"')], [("user", "adam")])
        capture = build_pprof([("load", "a.c")], [(0, 1 << index, sample_labels) for index, sample_labels in enumerate(labels)])
        self.assertEqual(self.groups(capture, "detail"), {"user=ada, zone=eu": 3, "user=ada": 4, 'user="ada, zone=eu ""x"""': 8, "user=adam": 16})
        for source in (capture, export_capture(self, capture, "out.pb.gz")):
            for filters, expected in ((["user=ada"], 7), (["zone=eu"], 3), (["zone=eu", "user=ada"], 3), (["zone=eu, user=ada"], 3),
                                      (['user=ada, zone=eu "x"'], 8), (["user=ad"], 0), (["ada"], 0)):
                with self.subTest(filters):
                    self.assertEqual(sum(self.selves(source, *(f"--detail={text}" for text in filters)).values()), expected)

    def test_unit_spellings(self):
        for unit, scale in (("NS", 1), ("us", 10**3), ("\N{MICRO SIGN}s", 10**3), ("Millisecond", 10**6), ("ms", 10**6), ("s", 10**9), ("secs", 10**9),
                            ("minutes", 60 * 10**9), ("B", 1), ("kB", 2**10), ("MiB", 2**20), ("Gigabytes", 2**30), ("widgets", 1)):
            with self.subTest(unit):
                self.assertEqual(self.totals(build_pprof([("load", "a.c")], [(0, 5, [])], unit)), {"cost": 5 * scale})
