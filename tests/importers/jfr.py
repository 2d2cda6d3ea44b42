import struct

from support.case import SAMPLE, Case
from support.jfr import SAMPLED, USUAL, Chunk, legacy_chunk, record, varint


class Container(Case):
    def test_recording_of_the_jdk(self):
        # The figures are those of `jfr view hot-methods` and `jfr summary`.
        self.assertEqual(self.totals(SAMPLE)["cpu"], 629)
        self.assertEqual(self.selves(SAMPLE)["Bookshop$Search.distance"], 380)

    def test_versions(self):
        for version in (1, 0), (2, 0), (2, 1):
            self.assertEqual(self.stacks(Chunk(version=version).sample("A.main;A.work").finish()), {"A.main;A.work": 1})

    def test_format_0_9(self):
        data = legacy_chunk() * 2
        self.assertEqual(self.totals(data), {"cpu": 4, "contention": 10_000_000, "monitor": 10_000_000})
        self.assertEqual([(row["name"], row["line"]) for row in self.ask("lines", data)["rows"]], [("Old.work", 7)])
        self.assertEqual(self.groups(data, "thread,detail", "--metric=monitor"), {"old-main": 10_000_000, "old-main;Old": 10_000_000})

    def test_keys_and_clocks_belong_to_their_chunk(self):
        first = Chunk().add("jdk.ThreadSleep", "A.a", duration=1000)
        second = Chunk(frequency=2_500_000_000, start=10**18 + 10**9).add("jdk.ThreadSleep", "B.b", duration=1000)
        data = first.finish() + second.finish()
        self.assertEqual(self.selves(data), {"A.a": 1000, "B.b": 400})
        self.assertEqual(self.selves(data, "--from=1"), {"B.b": 400})

    def test_processes_keep_their_threads_apart(self):
        data = b"".join(Chunk().add("jdk.JVMInformation", pid=pid).sample("A.a").finish() for pid in (10, 20)) + Chunk().sample("A.a").finish()
        self.assertEqual([(row["id"], row["total"]) for row in self.ask("breakdown", data, "--by=process")["rows"]], [(20, 2), (10, 1)])

    def test_unfinished_chunk_is_read_to_its_last_flush(self):
        data = Chunk().sample("A.a").finish(state=8) + record(50, b"never flushed")
        self.assertEqual(self.selves(data), {"A.a": 1})
        self.assertIn("killed", self.notices(data)["incomplete-file"])

    def test_chunk_that_was_never_written_out(self):
        unwritten = struct.pack(">4sHH7qB2xB", b"FLR\0", 2, 0, 0x40000000, 0, 0, 0, 0, 0, 10**9, 0, 1) + bytes(932)
        self.assertIn("never finished", self.refusal(unwritten))
        self.assertIn("0.98 KiB could not be read", self.notices(Chunk().sample("A.a").finish() + unwritten)["incomplete-file"])

    def test_cut_chunk_keeps_whole_flushes_and_the_chunks_after_it(self):
        chunk = Chunk().sample("A.early")
        chunk.flush()
        cut = chunk.sample("A.late").finish()[:-10]
        self.assertEqual(self.selves(cut), {"A.early": 1})
        self.assertEqual(self.selves(cut + Chunk().sample("B.b").finish()), {"A.early": 1, "B.b": 1})
        self.assertIn("incomplete-file", self.notices(cut))

    def test_repository_folder(self):
        self.write(Chunk().sample("A.a").finish(), "repository/1.jfr")
        self.write(Chunk().sample("B.b").finish(state=3) + b"\5\x30abc", "repository/2.jfr")
        self.write("", "repository/3.jfr")
        self.assertEqual(self.selves(self.folder / "repository"), {"A.a": 1, "B.b": 1})

    def test_record_of_size_zero_ends_its_chunk_only(self):
        chunk = Chunk().sample("A.before")
        chunk.body += b"\0"
        data = chunk.sample("A.after").finish() + Chunk().sample("B.b").finish()
        self.assertEqual(self.selves(data), {"A.before": 1, "B.b": 1})
        self.assertIn("damaged", self.notices(data)["incomplete-file"])


class Constants(Case):
    def test_keys_of_64_bits(self):
        for first_key in 2**32 - 3, 2**56 - 3, -20:
            self.assertEqual(self.stacks(Chunk(first_key=first_key).sample("A.a;A.b").sample("A.a;A.c").finish()), {"A.a;A.b": 1, "A.a;A.c": 1})

    def test_pools_accumulate_and_may_be_empty(self):
        chunk = Chunk().sample("A.a")
        chunk.checkpoint()
        chunk.pools["java.lang.String"] = []
        self.assertEqual(self.selves(chunk.sample("A.b").sample("A.a").finish()), {"A.a": 2, "A.b": 1})

    def test_unwanted_pool_is_decoded_to_get_past_it(self):
        chunk = Chunk(types={"Inner": "a:short b:byte[]", "Odd": "inner:Inner f:float text:java.lang.String"})
        chunk.constant("Odd", {"inner": {"a": 300, "b": [200, 255]}, "f": 1.5, "text": "x"})
        self.assertEqual(self.selves(chunk.sample("A.a").finish()), {"A.a": 1})

    def test_every_kind_of_string(self):
        chunk = Chunk()
        names = {b"\2" + varint(chunk.constant("java.lang.String", "pooled")): "pooled", b"\4\3" + b"".join(map(varint, (0xe9, 0xd835, 0xdc9c))): "é𝒜",
                 b"\5\2a\xe9": "aé", b"\3\7m\xed\xa0\xb5\xed\xb2\x9c": "m𝒜", b"\3\2b\xff": "b\ufffd"}
        for raw in names:
            chunk.sample(chunk.stack(chunk.frame(chunk.method("A", raw))), thread=chunk.thread(b"\0"))
        self.assertEqual(self.selves(chunk.finish()), {"A." + name: 1 for name in names.values()})

    def test_lines_of_minus_one_in_five_and_nine_bytes(self):
        chunk = Chunk()
        for depth in range(1, 40):
            frames = [chunk.frame(chunk.method("A", "n"), line, "Native") for line in [-1, 2**32 - 1] * depth]
            chunk.sample(chunk.stack(*frames, chunk.frame(chunk.method("A", "leaf"), 5)))
        rows = self.ask("lines", chunk.finish())["rows"]
        self.assertEqual([(row["name"], row["line"], row["total"]) for row in rows], [("A.leaf", 5, 39), ("A.n", None, 39)])

    def test_layouts_follow_the_metadata(self):
        chunk = Chunk(types={"jdk.types.StackTrace": "frames:jdk.types.StackFrame*[] truncated:boolean"}, events={"jdk.ExecutionSample": "tag:java.lang.String " + SAMPLED + "spanId:long"})
        frame = chunk.constant("jdk.types.StackFrame", chunk.frame(chunk.method("A", "a")))
        chunk.body += record(9999, b"not described")
        self.assertEqual(self.selves(chunk.sample(chunk.stack(frame), tag="x", spanId=-1).finish()), {"A.a": 1})

    def test_dangling_keys_keep_their_samples(self):
        chunk = Chunk().sample(777, thread=888).sample(0)
        data = chunk.sample(chunk.stack(chunk.frame(999))).finish()
        self.assertEqual(self.selves(data), {"[no stack]": 2, "[unknown]": 1})
        self.assertEqual(self.groups(data, "thread"), {"main": 2, "[unknown thread]": 1})

    def test_lambda_suffixes_are_cut(self):
        chunk = Chunk()
        for suffix in "$57/2043318969", "$91+0x00007fdd28008440/927327686", "/0x00007f7890007220", ".0x00007f15ec001400":
            chunk.sample(f"p/App$$Lambda{suffix}.run")
        self.assertEqual(self.selves(chunk.sample("j/LambdaForm$MH/0x00007f3f.invoke").finish()), {"p.App$$Lambda.run": 4, "j.LambdaForm$MH.invoke": 1})

    def test_overloads_are_apart_and_kinds_are_not(self):
        chunk = Chunk()
        for descriptor, kind in ("(I[Ljava/lang/String;)V", "Inlined"), ("(I[Ljava/lang/String;)V", "Interpreted"), ("(J)V", "Inlined"):
            chunk.sample(chunk.stack(chunk.frame(chunk.method("A", "f", descriptor), 1, kind)))
        data = chunk.finish()
        self.assertEqual([(row["signature"], row["self"]) for row in self.ask("top", data)["rows"]], [("(int, java.lang.String[])", 2), ("(long)", 1)])
        self.assertEqual(self.groups(data, "module"), {"JITCODE": 2, "[interpreted Java]": 1})

    def test_native_frames_of_async_profiler(self):
        chunk = Chunk()
        for method in ("libc.so.6", "read", "()L;"), ("", "vfs_read", "(Lk;)L;"), ("", "unknown_Java", "()L;"), ("", "/usr/lib/libz.so", "()L;"):
            chunk.sample(chunk.stack(chunk.frame(chunk.method(*method), 0, "Native")))
        self.assertEqual({row["name"]: row["module"] for row in self.ask("top", chunk.finish())["rows"]},
                         {"read": "libc.so.6", "vfs_read": "[kernel]", "[unknown_Java]": "", "[unknown]": "libz.so"})

    def test_truncated_stacks(self):
        chunk = Chunk().sample("A.main")
        data = chunk.sample(chunk.stack("A.deep", truncated=True)).finish()
        self.assertEqual(self.stacks(data), {"A.main": 1, "[truncated];A.deep": 1})
        self.assertRegex(self.notices(data)["truncated-stacks"], r"1 of 2 stacks \(50.0 %\).*stackdepth")

    def test_virtual_threads_are_grouped(self):
        chunk = Chunk()
        for number in range(5):
            chunk.sample("A.a", thread=chunk.thread("", 100 + number, virtual=True))
        self.assertEqual(self.groups(chunk.finish(), "thread"), {"[virtual threads]": 5})


class Metrics(Case):
    def test_cpu_wall_and_native_are_apart(self):
        chunk = Chunk()
        chunk.sample("A.cpu", state=chunk.state("STATE_DEFAULT")).sample("A.wall", state=chunk.state("STATE_SLEEPING"))
        chunk.add("profiler.WallClockSample", "A.batch", state=chunk.state("STATE_SLEEPING"), samples=10)
        jdk = Chunk()
        jdk.sample("A.jdk", state=jdk.state("STATE_RUNNABLE")).add("jdk.NativeMethodSample", "A.accept")
        data = chunk.finish() + jdk.finish()
        self.assertEqual(self.totals(data), {"cpu": 2, "wall": 11, "native": 1})
        self.assertEqual(self.groups(data, "detail", "--metric=wall"), {"SLEEPING": 11})

    def test_state_default_under_any_key(self):
        chunk = Chunk(first_key=5000)
        chunk.sample("A.cpu", state=chunk.state("STATE_DEFAULT")).sample("A.wall", state=chunk.state("STATE_RUNNABLE"))
        self.assertEqual(self.totals(chunk.finish()), {"cpu": 1, "wall": 1})

    def test_the_event_setting_says_what_was_sampled(self):
        for event, totals in ("wall", {"wall": 1, "wall-running": 1}), ("cache-misses", {"cache-misses": 1}), ("itimer", {"cpu": 1}):
            chunk = Chunk()
            self.assertEqual(self.totals(chunk.sample("A.a", state=chunk.state("STATE_RUNNABLE")).add("jdk.ActiveSetting", name="event", value=event).finish()), totals)

    def test_two_writers_are_never_added(self):
        datadog = Chunk().add("datadog.ExecutionSample", "A.a", weight=3).finish()
        self.assertEqual(self.totals(datadog), {"cpu": 3})
        self.assertEqual(self.totals(Chunk().sample("A.a").finish() + datadog), {"cpu": 1, "cpu-datadog": 3})

    def test_cpu_time(self):
        data = Chunk().add("jdk.CPUTimeSample", "A.a", samplingPeriod=20).add("jdk.CPUTimeSample", 0, failed=True, samplingPeriod=5).add("jdk.CPUTimeSamplesLost", lostSamples=4).finish()
        self.assertEqual(self.selves(data, "--metric=cpu-time"), {"A.a": 20, "[no stack]": 5})
        self.assertIn("4 samples", self.notices(data)["lost-samples"])

    def test_allocations(self):
        chunk = Chunk()
        chunk.add("jdk.ObjectAllocationInNewTLAB", "A.a", objectClass=chunk.klass("[[I"), allocationSize=16, tlabSize=4096)
        chunk.add("jdk.ObjectAllocationOutsideTLAB", "A.a", objectClass=chunk.klass("[Lp/Item;"), allocationSize=9000)
        data = chunk.add("datadog.ObjectSample", "A.a", size=100, weight=2.5).add("profiler.LiveObject", "A.a", allocationSize=24).finish()
        self.assertEqual(self.totals(data), {"alloc": 13096, "alloc-datadog": 250, "live": 24})
        self.assertEqual(self.groups(data, "detail"), {"p.Item[]": 9000, "int[][]": 4096})

    def test_first_allocation_sample_is_capped(self):
        late, early = Chunk(start=10**18 + 10**9), Chunk()
        late.add("jdk.ObjectAllocationSample", "A.later", weight=3000).add("jdk.ObjectAllocationSample", "A.later", startTime=1, weight=1000)
        early.add("jdk.ObjectAllocationSample", "A.first", weight=10**10)
        young = early.thread("young", 2)
        early.body += record(early.ids["jdk.ThreadStart"], early.encode("jdk.ThreadStart", {"thread": young, "parentThread": early.thread()}))
        early.add("jdk.ObjectAllocationSample", "A.young", young, weight=50000)
        data = late.finish() + early.finish()
        self.assertEqual(self.selves(data), {"A.young": 50000, "A.later": 4000, "A.first": 3000})
        self.assertIn("9.31 GiB", self.notices(data)["capped-samples"])

    def test_native_leaks_match_across_chunks(self):
        first = Chunk().add("profiler.Malloc", "A.freed", address=16, size=10).add("profiler.Malloc", "A.leaked", address=32, size=200).add("profiler.Free", address=99)
        second = Chunk(start=10**18 + 100).add("profiler.Malloc", "A.reused", startTime=5, address=16, size=7).add("profiler.Free", startTime=1, address=16)
        data = first.finish() + second.finish()
        self.assertEqual(self.totals(data)["native-alloc"], 217)
        self.assertEqual(self.selves(data, "--metric=native-leak"), {"A.leaked": 200, "A.reused": 7})

    def test_contention_leaves_idle_threads_out(self):
        chunk = Chunk()
        for owner, duration in ("ReentrantLock$NonfairSync", 5), ("AbstractQueuedSynchronizer$ConditionObject", 9000):
            chunk.add("jdk.ThreadPark", "A.park", duration=duration, parkedClass=chunk.klass("java/util/concurrent/locks/" + owner), timeout=-2**63)
        chunk.add("jdk.JavaMonitorEnter", "A.enter", duration=30).add("jdk.JavaMonitorWait", "A.wait", duration=700)
        self.assertEqual(list(self.totals(chunk.finish()).items()), [("contention", 35), ("monitor", 30), ("park", 9005), ("wait", 700)])

    def test_a_time_filter_takes_its_part_of_a_wait(self):
        data = Chunk().add("jdk.ThreadSleep", "A.a", startTime=100, duration=400).finish()
        self.assertEqual(self.selves(data, "--from=200ns", "--to=300ns"), {"A.a": 100})

    def test_input_and_output(self):
        chunk = Chunk().add("jdk.FileRead", "A.a", duration=9, path="/etc/app", bytesRead=100).add("jdk.FileRead", "A.a", duration=1, path="/etc/app", bytesRead=-1)
        data = chunk.add("jdk.SocketWrite", "A.a", duration=4, address="192.0.2.1", bytesWritten=50).finish()
        self.assertEqual(self.totals(data), {"file-io": 10, "file-bytes": 100, "socket-io": 4, "socket-bytes": 50})
        self.assertEqual(self.groups(data, "detail"), {"/etc/app": 10})
        self.assertEqual(self.groups(data, "detail", "--metric=socket-io"), {"192.0.2.1": 4})

    def test_exceptions_are_charged_to_where_they_are_made(self):
        chunk = Chunk()
        chunk.add("jdk.JavaExceptionThrow", "A.main;Cart.<init>;Oops.<init>;java/lang/Throwable.<init>", thrownClass=chunk.klass("Oops"), message="x")
        for stack in "A.main;Bad.<init>;java/lang/Error.<init>;java/lang/Throwable.<init>", "A.main;Bad.<init>;java/lang/Error.<init>":
            chunk.add("jdk.JavaExceptionThrow", stack, thrownClass=chunk.klass("Bad"))
        self.assertEqual(self.stacks(chunk.finish()), {"A.main;Cart.<init>": 1, "A.main": 1})

    def test_nested_traced_calls_count_once(self):
        chunk = Chunk()
        chunk.add("jdk.MethodTrace", "A.main;A.outer", startTime=10, duration=30, method=chunk.method("A", "inner"))
        chunk.add("jdk.MethodTrace", "A.main", startTime=0, duration=100, method=chunk.method("A", "outer"))
        self.assertEqual(self.stacks(chunk.finish()), {"A.main;A.outer": 70, "A.main;A.outer;A.inner": 30})

    def test_custom_events(self):
        chunk = Chunk(events={"shop.Order": USUAL, "shop.Click": USUAL, "shop.Stackless": USUAL}, labels={"shop.Order": "Order placed"})
        data = chunk.add("shop.Order", "A.a", duration=40).add("shop.Click", "A.b").add("shop.Stackless").sample("A.c").finish()
        self.assertEqual([(metric["id"], metric["label"], metric["unit"], metric["total"]) for metric in self.ask("info", data)["metrics"]],
                         [("cpu", "CPU", "samples", 1), ("shop.Click", "shop.Click", "events", 1), ("shop.Order", "Order placed", "ns", 40)])
        self.assertEqual(self.selves(data, "--metric=Order placed"), {"A.a": 40})

    def test_no_samples_names_the_setting(self):
        chunk = Chunk()
        data = chunk.add("jdk.ActiveSetting", id=chunk.ids["jdk.ExecutionSample"], name="enabled", value="false").finish()
        self.assertIn("jdk.ExecutionSample#enabled was off", self.notices(data)["no-samples"])

    def test_secrets_reach_no_output(self):
        chunk = Chunk().add("jdk.InitialEnvironmentVariable", key="TOKEN", value="hunter2").add("jdk.JVMInformation", jvmArguments="-Dp=hunter2", pid=5)
        path = self.write(chunk.sample("A.a").finish())
        output = self.run_program("info", path).stdout + self.run_program("export", path, "-o", "out.svg").stdout + (self.folder / "out.svg").read_bytes()
        self.assertIn(b"A.a", output)
        self.assertNotIn(b"hunter2", output)
