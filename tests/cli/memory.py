"""The gc and leaks commands, and the JVM's configuration in info.

The two recordings are of tests/samples/Heap.java on JDK 25 with -Xmx96m, reduced with `jfr scrub`. Their expected values are those of
`jfr view gc`, `jfr view gc-pauses` and `jfr print`.
"""

from support.case import ROOT, Case
from support.jfr import USUAL, Chunk

G1_RECORDING = ROOT / "tests/samples/heap-g1.jfr.gz"
SHENANDOAH_RECORDING = ROOT / "tests/samples/heap-shenandoah.jfr.gz"
MILLISECOND = 10**6
MEBIBYTE = 1 << 20

STRING = "java.lang.String"
PHASE_FIELDS = f"startTime:long duration:long gcId:int name:{STRING}"
TYPES = {
    "jdk.types.VirtualSpace": "committedSize:long",
    "jdk.types.MetaspaceSizes": "used:long",
    "jdk.types.OldObject": f"type:java.lang.Class* description:{STRING} referrer:jdk.types.Reference*",
    "jdk.types.OldObjectField": f"name:{STRING} modifiers:short",
    "jdk.types.Reference": "field:jdk.types.OldObjectField* object:jdk.types.OldObject* skip:int",
    "jdk.types.OldObjectGcRoot": f"description:{STRING} system:{STRING} type:{STRING}",
}
EVENTS = {
    "jdk.GarbageCollection": f"{PHASE_FIELDS} cause:{STRING} sumOfPauses:long longestPause:long",
    "jdk.G1GarbageCollection": f"startTime:long gcId:int type:{STRING}",
    "jdk.GCPhasePause": PHASE_FIELDS,
    "jdk.GCPhasePauseLevel1": PHASE_FIELDS,
    "jdk.GCPhaseConcurrent": PHASE_FIELDS,
    "jdk.ZAllocationStall": "startTime:long duration:long",
    "jdk.GCHeapSummary": f"startTime:long gcId:int when:{STRING} heapSpace:jdk.types.VirtualSpace heapUsed:long",
    "jdk.MetaspaceSummary": f"startTime:long gcId:int when:{STRING} metaspace:jdk.types.MetaspaceSizes",
    "jdk.OldObjectSample": USUAL + "object:jdk.types.OldObject* root:jdk.types.OldObjectGcRoot*",
    "jdk.JVMInformation": f"startTime:long jvmArguments:{STRING} jvmFlags:{STRING} javaArguments:{STRING} jvmStartTime:long",
    "jdk.InitialSystemProperty": f"startTime:long key:{STRING} value:{STRING}",
    "jdk.ContainerConfiguration": f"startTime:long containerType:{STRING} cpuSlicePeriod:long cpuQuota:long memoryLimit:long",
}


class HeapChunk(Chunk):
    """Times are in milliseconds, and sizes in mebibytes."""

    def __init__(self, **options):
        super().__init__(types=TYPES, events=EVENTS, **options)

    def add_interval(self, event, start, duration, **fields):
        return self.add(event, startTime=start * MILLISECOND, duration=duration * MILLISECOND, **fields)

    def add_collection(self, gc_id, name, start, duration, heap, cause="Allocation Failure", pauses=None):
        """`heap` is the size before and after. `pauses` are (start, duration) pairs; by default the whole collection is one."""
        pauses = [(start, duration)] if pauses is None else pauses
        pause_time = sum(length for _, length in pauses) * MILLISECOND
        self.add_interval("jdk.GarbageCollection", start, duration, gcId=gc_id, name=name, cause=cause, sumOfPauses=pause_time)
        for pause in pauses:
            self.add_interval("jdk.GCPhasePause", *pause, gcId=gc_id, name="GC Pause")
        for when, time, size in (("Before GC", start, heap[0]), ("After GC", start + duration, heap[1])):
            fields = {"gcId": gc_id, "when": when}
            self.add_interval("jdk.GCHeapSummary", time, 0, heapUsed=size * MEBIBYTE, heapSpace={"committedSize": 128 * MEBIBYTE}, **fields)
            self.add_interval("jdk.MetaspaceSummary", time, 0, metaspace={"used": gc_id * MEBIBYTE}, **fields)
        return self

    def add_object(self, class_name, referrer=0, field="", modifiers=0, description="", omitted_count=0):
        field_key = self.constant("jdk.types.OldObjectField", {"name": field, "modifiers": modifiers})
        reference = referrer and self.constant("jdk.types.Reference", {"field": field_key, "object": referrer, "skip": omitted_count})
        return self.constant("jdk.types.OldObject", {"type": self.klass(class_name), "description": description, "referrer": reference})


def create_serial_chunk():
    chunk = HeapChunk().add_collection(1, "SerialOld", 90, 10, (50, 10), cause="System.gc()")
    return chunk.add_collection(2, "DefNew", 300, 20, (40, 30)).add_collection(3, "SerialOld", 560, 40, (60, 20))


class GarbageCollections(Case):
    def get_summary(self, capture, *options):
        return {row["id"]: row["value"] for row in self.ask("gc", capture, "summary", *options)["summary"]}

    def list_rows(self, capture, table, columns, *options):
        return [tuple(row.values()) for row in self.ask("gc", capture, table, "--columns", columns, *options)[table]]

    def get_gc_finding(self, capture):
        return next(finding["title"] for finding in self.ask("findings", capture)["findings"] if finding["kind"] == "gc")

    def test_summary(self):
        summary = self.get_summary(create_serial_chunk().finish())
        expected = {"collections": 3, "pauses": 3, "pause_time": 70 * MILLISECOND, "pause_share": 0.07, "pause_max": 40 * MILLISECOND}
        expected |= {"live_set": 20 * MEBIBYTE, "live_set_trend": 20 * MEBIBYTE, "allocation_rate": round(60 * MEBIBYTE / 0.51)}
        expected |= {"heap_peak": 60 * MEBIBYTE, "heap_committed": 128 * MEBIBYTE, "metaspace": 3 * MEBIBYTE}
        self.assertEqual({key: summary[key] for key in expected}, expected)

    def test_a_time_range_clips_sums_but_not_maxima(self):
        summary = self.get_summary(create_serial_chunk().finish(), "--from=310ms", "--to=570ms")
        self.assertEqual([summary[key] for key in ("pauses", "pause_time", "pause_max")], [2, 20 * MILLISECOND, 40 * MILLISECOND])
        self.assertNotIn("live_set", summary)

    def test_intervals_add_up(self):
        rows = self.list_rows(create_serial_chunk().finish(), "intervals", "pause,allocation_rate")
        self.assertEqual(sum(pause for pause, _ in rows), 70 * MILLISECOND)
        self.assertEqual([rows[1][1], rows[9][1]], [150 * MEBIBYTE, None])

    def test_concurrent_work_and_stalls_are_not_pauses(self):
        chunk = HeapChunk().add_collection(1, "Z", 100, 500, (80, 40), pauses=[(100, 1), (400, 2)])
        chunk.add_interval("jdk.GCPhaseConcurrent", 101, 299, gcId=1, name="Mark").add_interval("jdk.ZAllocationStall", 200, 50)
        chunk.add_interval("jdk.GCPhasePauseLevel1", 400, 1, gcId=1, name="Roots")
        capture = self.write(chunk.finish())
        self.assertEqual(self.get_summary(capture)["pause_time"], 3 * MILLISECOND)
        expected = [("GC Pause", "pause", 0, 2), ("Roots", "pause", 1, 1), ("Mark", "concurrent", 0, 1), ("Allocation Stall", "stall", 0, 1)]
        self.assertEqual(self.list_rows(capture, "phases", "name,kind,depth,count"), expected)

    def test_a_concurrent_collector_takes_the_allocation_rate_from_samples(self):
        chunk = HeapChunk().add_collection(1, "Z", 0, 400, (50, 50), pauses=[(0, 1)]).add_collection(2, "Z", 400, 400, (50, 50), pauses=[])
        for time, size in ((200, 20), (600, 40)):
            chunk.add_interval("jdk.ObjectAllocationOutsideTLAB", time, 0, stack="A.a", allocationSize=size * MEBIBYTE)
        self.assertEqual(self.get_summary(chunk.finish(), "--from=300ms", "--to=400ms")["allocation_rate"], 100 * MEBIBYTE)

    def test_the_last_mixed_collection_measures_the_live_set(self):
        chunk = HeapChunk().add_collection(1, "G1Old", 100, 100, (90, 95), pauses=[(190, 1)]).add_collection(2, "G1New", 150, 1, (99, 80))
        for gc_id, kind in ((3, "Prepare Mixed"), (4, "Mixed"), (5, "Mixed"), (6, "Normal")):
            chunk.add_collection(gc_id, "G1New", 100 * gc_id, 1, (99, 50))
            chunk.add_interval("jdk.G1GarbageCollection", 100 * gc_id, 0, gcId=gc_id, type=kind)
        self.assertEqual([gc_id for gc_id, is_live in self.list_rows(chunk.finish(), "collections", "id,live_set") if is_live], [5])

    def test_the_pauses_of_an_unfinished_collection_are_kept(self):
        chunk = create_serial_chunk().add_interval("jdk.GCPhasePause", 900, 5, gcId=4, name="GC Pause")
        self.assertEqual(self.list_rows(chunk.finish(), "causes", "cause,collections,total")[-1], ("[unfinished]", 0, 5 * MILLISECOND))

    def test_collections_without_pause_events(self):
        chunk = HeapChunk().add_interval("jdk.GarbageCollection", 1, 300, gcId=1, name="DefNew", sumOfPauses=300 * MILLISECOND)
        capture = self.write(chunk.sample("A.a").finish())
        self.assertEqual(self.get_summary(capture)["pause_time"], 300 * MILLISECOND)
        self.assertIn("for 300 ms", self.get_gc_finding(capture))

    def test_the_markers_count_each_pause_once(self):
        chunk = HeapChunk().add_collection(1, "G1Old", 100, 800, (80, 40), pauses=[(100, 100), (400, 50)])
        self.assertIn("for 150 ms", self.get_gc_finding(chunk.sample("A.a").finish()))

    def test_async_profiler_gives_only_heap_readings(self):
        chunk = HeapChunk().add("jdk.GCHeapSummary", gcId=1, when="After GC", heapUsed=MEBIBYTE, heapSpace={})
        summary = self.get_summary(chunk.add("jdk.ActiveSetting", name="version", value="4.5").finish())
        self.assertEqual(summary["heap_peak"], MEBIBYTE)
        self.assertFalse({"collections", "heap_after", "pause_time", "allocation_rate"} & summary.keys())

    def test_two_jvms_with_the_same_ids(self):
        first = HeapChunk().add_collection(1, "DefNew", 1, 1, (9, 1)).add("jdk.JVMInformation", jvmStartTime=1)
        second = HeapChunk(start=10**18 + 10**10).add_collection(1, "DefNew", 1, 1, (8, 2)).add("jdk.JVMInformation", jvmStartTime=10**10)
        capture = self.write(first.finish() + second.finish())
        self.assertEqual(self.list_rows(capture, "collections", "heap_after"), [(MEBIBYTE,), (2 * MEBIBYTE,)])
        self.assertIn(b"several JVMs", self.run_program("gc", capture).stderr)

    def test_g1_recording(self):
        self.assertEqual(
            self.list_rows(G1_RECORDING, "causes", "collector,cause,collections"), [("G1New", "G1 Evacuation Pause", 10), ("G1Full", "System.gc()", 1)]
        )
        summary = self.get_summary(G1_RECORDING)
        self.assertAlmostEqual(summary["pause_time"] / MILLISECOND, 198.38, places=2)
        self.assertEqual(summary["live_set"], 17009384)

    def test_generational_shenandoah_reuses_an_id(self):
        rows = self.list_rows(SHENANDOAH_RECORDING, "collections", "id,heap_before,heap_after,live_set")
        self.assertEqual([row for row in rows if row[0] == 9], [(9, 35790512, 31874480, False), (9, 31874480, 42665984, False)])
        self.assertEqual(self.get_summary(SHENANDOAH_RECORDING)["pauses"], 43)
        self.assertEqual(self.run_program("gc", SHENANDOAH_RECORDING).stderr, b"")

    def test_errors(self):
        for arguments, status, message in (
            (["gc", self.write("a;b 1\n", "stacks.folded")], 1, b"no garbage collections"),
            (["gc", G1_RECORDING, "pauses"], 2, b"Choose summary"),
            (["leaks", SHENANDOAH_RECORDING], 1, b"path-to-gc-roots=true"),
            (["leaks", G1_RECORDING, "5"], 2, b"from 1 to 4"),
        ):
            result = self.run_program(*arguments)
            self.assertEqual(result.returncode, status)
            self.assertIn(message, result.stderr)


class Leaks(Case):
    def list_candidates(self, capture, columns):
        return [tuple(row.values()) for row in self.ask("leaks", capture, "--columns", columns)["candidates"]]

    def test_g1_recording(self):
        expected = [("Heap.addToCache:10", "byte[]", 39, "Heap.CACHE"), ("Heap.openSession:14", "long[]", 18, "Heap.SESSIONS")]
        self.assertEqual(self.list_candidates(G1_RECORDING, "site,class,samples,holder")[:2], expected)
        size, min_age, max_age = self.list_candidates(G1_RECORDING, "size,min_age,max_age")[0]
        self.assertEqual((size, round(min_age / MILLISECOND, 1), round(max_age / 10**9, 2)), (39 * (96 * 1024 + 16), 49.1, 1.15))
        path = [(step["reference"], step["class"]) for step in self.ask("leaks", G1_RECORDING, "1")["path"]]
        self.assertEqual(path[0][0], "GC root: Class Loader Data")
        self.assertEqual(path[2:4], [("Heap.CACHE", "java.util.ArrayList"), ("java.util.ArrayList.elementData", "java.lang.Object[]")])

    def test_only_the_last_dump_counts_and_the_site_is_own_code(self):
        chunk = HeapChunk()
        for time in (100, 100, 900):
            chunk.add_interval("jdk.OldObjectSample", time, 0, stack="shop.Cart.add;java.util.ArrayList.grow", object=chunk.add_object("Item"))
        capture = self.write(chunk.finish())
        self.assertEqual(self.list_candidates(capture, "method,own,samples,path"), [("shop.Cart.add", True, 1, None)])
        self.assertIn(b"path-to-gc-roots=true", self.run_program("leaks", capture).stderr)

    def test_the_holder_of_a_linked_list_with_omitted_references(self):
        chunk = HeapChunk()
        head = chunk.add_object("shop/Node", chunk.add_object("shop/Queue"), "head")
        root = chunk.constant("jdk.types.OldObjectGcRoot", {"system": "Threads", "type": "Stack Variable"})
        chunk.add("jdk.OldObjectSample", object=chunk.add_object("shop/Node", head, "next", omitted_count=7), root=root)
        expected = ["GC root: Threads, Stack Variable", "shop.Queue.head", "… (references omitted: 7)", "shop.Node.next"]
        self.assertEqual(self.list_candidates(chunk.finish(), "holder,path"), [("shop.Queue.head", expected)])

    def test_a_cyclic_path_ends(self):
        chunk = HeapChunk()
        class_key = chunk.klass("Node")
        reference = chunk.constant("jdk.types.Reference", {"object": chunk.next_key + 1})
        chunk.add("jdk.OldObjectSample", object=chunk.constant("jdk.types.OldObject", {"type": class_key, "referrer": reference}))
        self.assertEqual(len(self.ask("leaks", chunk.finish(), "1")["path"]), 256)


class Configuration(Case):
    def get_metadata(self, capture):
        return {row["id"]: row["value"] for row in self.ask("info", capture)["metadata"]}

    def test_g1_recording(self):
        metadata = self.get_metadata(G1_RECORDING)
        expected = {"gc.collector": "G1", "gc.max-heap": "96.0 MiB", "settings.jdk.JavaMonitorEnter": "on, threshold 10 ms"}
        self.assertEqual({key: metadata[key] for key in expected}, expected)

    def test_container_limits(self):
        for quota, memory, expected in ((150000, 512 * MEBIBYTE, ["1.50 CPUs", "512 MiB"]), (-1, -1, ["none", "none"])):
            chunk = HeapChunk().add("jdk.ContainerConfiguration", cpuSlicePeriod=100000, cpuQuota=quota, memoryLimit=memory)
            metadata = self.get_metadata(chunk.finish())
            self.assertEqual([metadata["container.cpu-limit"], metadata["container.memory-limit"]], expected)

    def test_values_in_arguments_are_hidden(self):
        for arguments, expected in (
            ("-Xmx2g -XX:+UseZGC -XX:MaxRAMPercentage=75.0", "-Xmx2g -XX:+UseZGC -XX:MaxRAMPercentage=75.0"),
            ("-Dpin=1234 -Dphrase=two secret words -Xss1m", "-Dpin=… -Dphrase=… -Xss1m"),
            ("-Dcommand=mysql -psecret --password secret", "-Dcommand=…"),
            ("-javaagent:/opt/agent.jar=key=secret -agentlib:jdwp=secret", "-javaagent:/opt/agent.jar=… -agentlib:jdwp=…"),
            ("-XX:OnError=curl secret -Xrunother:secret -Xlog:gc:file=secret", "-XX:OnError=… -Xlog:…"),
        ):
            self.assertEqual(self.get_metadata(HeapChunk().add("jdk.JVMInformation", jvmArguments=arguments).finish())["java.flags"], expected)

    def test_secrets_reach_no_default_output(self):
        chunk = create_serial_chunk().sample("A.a").add("jdk.InitialSystemProperty", key="token", value="hunter2")
        chunk.add("jdk.InitialEnvironmentVariable", key="TOKEN", value="hunter2")
        chunk.add("jdk.JVMInformation", jvmArguments="-Dp=hunter2", jvmFlags="OnError=hunter2", javaArguments="shop.Main hunter2")
        capture = self.write(chunk.finish())
        output = b"".join(self.run_program(command, capture, "-f", name).stdout for command in ("info", "gc") for name in ("table", "json"))
        for name in ("out.svg", "out.folded"):
            self.run_program("export", capture, "-o", name)
            output += (self.folder / name).read_bytes()
        self.assertIn(b"shop.Main", output)
        self.assertNotIn(b"hunter2", output)
