"""The rules about the JVM, the machine, counters and thread dumps, and the merging of notices."""
from cli import findings
from cli.findings import MEBIBYTE, MILLISECOND, SECOND, SERVER
from support.jfr import USUAL, Chunk

TEXT = "java.lang.String"
EVENTS = {
    "jdk.JVMInformation": "startTime:long jvmStartTime:long",
    "jdk.ExecuteVMOperation": f"startTime:long duration:long operation:{TEXT}",
    "jdk.SafepointBegin": "startTime:long duration:long",
    "jdk.GarbageCollection": f"startTime:long name:{TEXT} cause:{TEXT} sumOfPauses:long longestPause:long",
    "jdk.GCHeapSummary": f"startTime:long when:{TEXT} heapUsed:long",
    "jdk.GCHeapConfiguration": "startTime:long maxSize:long",
    "jdk.GCConfiguration": "startTime:long parallelGCThreads:int",
    "jdk.GCCPUTime": "startTime:long userTime:long systemTime:long realTime:long",
    "jdk.EvacuationFailed": "startTime:long",
    "jdk.ZAllocationStall": USUAL,
    "jdk.FinalizerStatistics": "startTime:long objects:long",
    "jdk.CodeCacheFull": "startTime:long",
    "jdk.CodeCacheStatistics": "startTime:long fullCount:int",
    "jdk.Deoptimization": USUAL,
    "jdk.ClassLoadingStatistics": "startTime:long loadedClassCount:long unloadedClassCount:long",
    "jdk.MetaspaceOOM": USUAL,
    "jdk.BooleanFlag": f"startTime:long name:{TEXT} value:boolean",
    "jdk.LongFlag": f"startTime:long name:{TEXT} value:long",
    "jdk.CPUInformation": "startTime:long hwThreads:int",
    "jdk.CPULoad": "startTime:long jvmUser:float jvmSystem:float machineTotal:float",
    "jdk.ContainerCPUThrottling": "startTime:long cpuElapsedSlices:long cpuThrottledSlices:long cpuThrottledTime:long",
    "jdk.ContainerMemoryUsage": "startTime:long memoryFailCount:long",
    "jdk.PhysicalMemory": "startTime:long totalSize:long usedSize:long",
    "jdk.SwapSpace": "startTime:long freeSize:long",
    "jdk.JavaThreadStatistics": "startTime:long accumulatedCount:long",
    "jdk.ThreadContextSwitchRate": "startTime:long switchRate:float",
    "jdk.SocketRead": USUAL,
    "jdk.ProcessStart": USUAL,
    "jdk.ThreadDump": f"startTime:long result:{TEXT}",
}


class RuntimeChunk(Chunk):
    def __init__(self, events):
        super().__init__(events={**events, **EVENTS})


class Recording(findings.Service, RuntimeChunk):
    """A healthy service whose recording can hold the JVM's own events."""

    def add_each_second(self, event, **fields):
        """A callable field is a function of the second."""
        for second in range(10):
            self.add(event, startTime=second * SECOND, **{name: value(second) if callable(value) else value for name, value in fields.items()})
        return self

    def add_load(self, user, machine, system=0.0):
        return self.add_each_second("jdk.CPULoad", jvmUser=user, jvmSystem=system, machineTotal=machine)

    def add_collections(self, cause, name="G1New"):
        return self.add_each_second("jdk.GarbageCollection", name=name, cause=cause, sumOfPauses=60 * MILLISECOND)

    def add_throttling(self, throttled_periods):
        """Of the 10 periods in a second."""
        return self.add_each_second("jdk.ContainerCPUThrottling", cpuElapsedSlices=lambda second: 5000 + 10 * second,
                                    cpuThrottledSlices=lambda second: 4000 + throttled_periods * second,
                                    cpuThrottledTime=lambda second: throttled_periods * second * 80 * MILLISECOND)


class RuleCase(findings.FindingsCase):
    def assert_finding(self, capture, severity, kind, title, line=None):
        matches = [finding for finding in self.list_findings(capture) if title in finding["title"]]
        self.assertEqual([(finding["severity"], finding["kind"], finding["line"]) for finding in matches], [(severity, kind, line)],
                         self.list_findings(self.folder / "capture"))

    def assert_no_finding(self, capture, kind=None):
        self.assertEqual([finding["title"] for finding in self.list_findings(capture) if kind in (None, finding["kind"])], [])

    def write_capture(self, capture):
        return capture if hasattr(capture, "read_bytes") else super().write_capture(capture)


class Safepoints(RuleCase):
    def add_operations(self, operation, duration=60 * MILLISECOND):
        return Recording().add_each_second("jdk.ExecuteVMOperation", operation=operation, duration=duration)

    def test_operations_are_named(self):
        for operation, title in (("ThreadDump", "Thread dumps"), ("HeapDumper", "Heap dumps"), ("GC_HeapInspection", "Heap inspections"),
                                 ("BulkRevokeBias", "Revoking biased locks"), ("RedefineClasses", "Redefining classes"),
                                 ("ICBufferFull", "VM operations")):
            with self.subTest(operation):
                self.assert_finding(self.add_operations(operation), "medium", "safepoint", f"{title} paused the program for 600 ms (6 %")

    def test_short_operations_collections_and_handshakes_are_not_reported(self):
        self.assert_no_finding(self.add_operations("ThreadDump", 5 * MILLISECOND))
        self.assert_no_finding(self.add_operations("G1CollectForAllocation"))
        self.assert_no_finding(self.add_operations("HandshakeAllThreads"))

    def test_line_that_takes_dumps_is_the_cause(self):
        recording = self.add_operations("ThreadDump", 200 * MILLISECOND)
        recording.add_evenly("jdk.ObjectAllocationSample", 20, "com.shop.Monitor.poll:9", "java.lang.Thread.getAllStackTraces", weight=1000)
        self.assert_finding(recording, "high", "safepoint", "Thread dumps", 9)

    def test_time_to_safepoint_counts_only_with_idle_cpus(self):
        for machine_load, expected in ((0.3, ["safepoint"]), (0.8, [])):
            recording = Recording().add_each_second("jdk.SafepointBegin", duration=80 * MILLISECOND).add_load(0.2, machine_load)
            self.assertEqual([finding["kind"] for finding in self.list_findings(recording)], expected)


class Collections(RuleCase):
    def assert_only_pauses(self, recording):
        self.assertEqual([finding["title"] for finding in self.list_findings(recording)],
                         ["GC paused the program for 600 ms (6 % of the time, at most 60.0 ms at once)"])

    def test_causes_are_named(self):
        for cause, title in (("System.gc()", "Calls of System.gc()"), ("Diagnostic Command", "a tool requested"),
                             ("Metadata GC Threshold", "Metaspace growth"), ("GCLocker Initiated GC", "JNI critical regions"),
                             ("Concurrent Mode Failure", "fell back to full collections for 600 ms")):
            with self.subTest(cause):
                self.assert_finding(Recording().add_collections(cause), "medium", "gc", title)
        self.assert_only_pauses(Recording().add_collections("G1 Evacuation Pause"))

    def test_full_collection_is_a_fallback_unless_it_was_requested(self):
        self.assert_finding(Recording().add_collections("G1 Compaction Pause", "G1Full"), "medium", "gc", "fell back")
        self.assert_only_pauses(Recording().add_collections("Heap Dump Initiated GC", "G1Full"))

    def test_explicit_collections_with_a_stack_are_reported_once(self):
        recording = Recording().add_collections("System.gc()", "G1Full").add_pauses(10, 60 * MILLISECOND)
        recording.add_evenly("jdk.SystemGC", 10, "com.shop.Cleaner.run:8", duration=60 * MILLISECOND)
        self.assertEqual([finding["line"] for finding in self.list_findings(recording)], [8])

    def test_humongous_allocation_names_only_a_line_that_allocates_arrays(self):
        for class_name, line in (("[B", 12), ("java/lang/String", None)):
            recording = Recording().add_collections("G1 Humongous Allocation")
            recording.add_evenly("jdk.ObjectAllocationSample", 20, "com.shop.Export.copy:12", weight=MEBIBYTE, objectClass=recording.klass(class_name))
            self.assert_finding(recording, "medium", "humongous-allocation", "Humongous allocations started GC pauses of 600 ms", line)

    def test_heap_is_full_only_if_collections_leave_it_full(self):
        def record_heap(when):
            return Recording().add("jdk.GCHeapConfiguration", maxSize=100 * MEBIBYTE).add_each_second("jdk.GCHeapSummary", when=when, heapUsed=90 * MEBIBYTE)

        self.assert_finding(record_heap("After GC"), "medium", "heap-pressure", "at least 90 % full after GC (90.0 MiB of 100 MiB)")
        self.assert_no_finding(record_heap("Before GC"))

    def test_failures(self):
        self.assert_finding(Recording().add("jdk.EvacuationFailed"), "low", "heap-pressure", "failures: 1)")
        self.assert_finding(Recording().add_each_second("jdk.EvacuationFailed"), "medium", "heap-pressure", "failures: 10)")

    def test_allocation_stalls(self):
        self.assert_finding(Recording().add_evenly("jdk.ZAllocationStall", 50, "com.shop.Export.copy:12", duration=100 * MILLISECOND),
                            "high", "gc", "stalled for 5.00 s", 12)
        self.assert_no_finding(Recording().add_evenly("jdk.ZAllocationStall", 50, "com.shop.Export.copy:12", duration=MILLISECOND))

    def test_long_pause(self):
        self.assert_finding(Recording().add("jdk.GarbageCollection", startTime=4 * SECOND, longestPause=1200 * MILLISECOND),
                            "medium", "gc", "One GC pause lasted 1.20 s, in the collection at 4.0 s")
        self.assert_no_finding(Recording().add_each_second("jdk.GarbageCollection", longestPause=200 * MILLISECOND))

    def test_collector_without_cpu_time(self):
        self.assert_finding(Recording().add_each_second("jdk.GCCPUTime", userTime=10 * MILLISECOND, realTime=100 * MILLISECOND),
                            "medium", "gc", "took 1.00 s but got only 100 ms")
        self.assert_no_finding(Recording().add_each_second("jdk.GCCPUTime", userTime=300 * MILLISECOND, realTime=100 * MILLISECOND))

    def test_finalizers(self):
        self.assert_finding(Recording().add("jdk.FinalizerStatistics", objects=200000), "medium", "finalizers", "200000 objects")
        self.assert_no_finding(Recording().add_each_second("jdk.FinalizerStatistics", objects=5000))


class Compiler(RuleCase):
    def test_full_code_cache_is_high_only_if_code_is_interpreted(self):
        self.assert_finding(Recording().add("jdk.CodeCacheStatistics", fullCount=1), "medium", "code-cache", "filled up, and 0")
        recording = Recording().add("jdk.CodeCacheFull")
        for index in range(400):
            recording.sample(recording.stack(recording.frame(recording.method(f"com.shop.Step{index % 50}", "run"), 5, "Interpreted")))
        self.assert_finding(recording, "high", "code-cache", "80.0 % of the CPU goes to interpreted code")
        self.assert_no_finding(Recording().add("jdk.CodeCacheStatistics", fullCount=0))

    def test_deoptimization_at_one_line_is_a_storm_and_at_many_a_warm_up(self):
        self.assert_finding(Recording().add_evenly("jdk.Deoptimization", 9000, "com.shop.Codec.read:31"), "medium", "deoptimization", "900 times a second", 31)
        recording = Recording()
        for index in range(30):
            recording.add_evenly("jdk.Deoptimization", 300, f"com.shop.Codec{index}.read:31")
        self.assert_no_finding(recording)

    def test_options(self):
        for name, value, title in (("UseCompiler", False, "JIT compiler is off"), ("UseInterpreter", False, "before its first call"),
                                   ("UseTLAB", False, "no allocation buffers"), ("CheckJNICalls", True, "every JNI call"),
                                   ("VerifyBeforeGC", True, "before each collection"), ("VerifyAfterGC", True, "after each collection"),
                                   ("UseCompressedOops", False, "References take 8 bytes")):
            with self.subTest(name):
                for flag_value, expected in ((value, [True]), (not value, [])):
                    recording = Recording().add("jdk.GCHeapConfiguration", maxSize=1 << 30).add("jdk.BooleanFlag", name=name, value=flag_value)
                    self.assertEqual([title in finding["title"] for finding in self.list_findings(recording)], expected)
        self.assert_finding(Recording().add("jdk.LongFlag", name="TieredStopAtLevel", value=1), "low", "jvm-options", "optimizing JIT compiler is off")
        self.assert_no_finding(Recording().add("jdk.LongFlag", name="TieredStopAtLevel", value=4))

    def test_collector_options(self):
        def record_machine():
            return Recording().add("jdk.CPUInformation", hwThreads=4).add("jdk.GCHeapConfiguration", maxSize=8 << 30)

        self.assert_finding(record_machine().add("jdk.GCConfiguration", parallelGCThreads=16), "low", "jvm-options", "more threads (16)")
        self.assert_no_finding(record_machine().add("jdk.GCConfiguration", parallelGCThreads=4))
        self.assert_no_finding(record_machine().add("jdk.BooleanFlag", name="UseSerialGC", value=True))
        self.assert_finding(record_machine().add("jdk.BooleanFlag", name="UseSerialGC", value=True).add_collections("Allocation Failure", "DefNew"),
                            "low", "jvm-options", "One thread collects a heap of up to 8.00 GiB")


class Churn(RuleCase):
    def record_classes(self, unloaded_per_second):
        return Recording().add_each_second("jdk.ClassLoadingStatistics", loadedClassCount=lambda second: 3000 * second,
                                           unloadedClassCount=lambda second: unloaded_per_second * second)

    def test_class_churn_names_the_defining_line(self):
        self.assert_finding(self.record_classes(2000), "medium", "class-loading", "3000 classes a second, and unloaded 18000")
        recording = self.record_classes(2000).add_evenly("jdk.ExecutionSample", 5, "com.shop.Rules.compile:77", "java.lang.ClassLoader.defineClass")
        self.assert_finding(recording, "high", "class-loading", "3000 classes a second", 77)

    def test_start_up_is_not_class_churn(self):
        self.assert_no_finding(self.record_classes(0))

    def test_classes_loaded_long_after_the_start(self):
        for uptime_seconds, expected in ((600, ["class-loading"]), (5, [])):
            recording = self.record_classes(0).add("jdk.JVMInformation", jvmStartTime=10**12 - 1000 * uptime_seconds)
            self.assertEqual([finding["kind"] for finding in self.list_findings(recording)], expected)

    def test_metaspace_failure(self):
        self.assert_finding(Recording().add("jdk.MetaspaceOOM"), "high", "metaspace", "ran out of metaspace")

    def test_thread_churn(self):
        recording = Recording().add_each_second("jdk.JavaThreadStatistics", accumulatedCount=lambda second: 2000 * second)
        self.assert_finding(recording, "medium", "thread-churn", "1800 threads a second")
        recording = Recording().add_evenly("jdk.ThreadStart", 12000, "com.shop.Mailer.send:19", "java.lang.Thread.start")
        self.assert_finding(recording, "high", "thread-churn", "1200 threads a second", 19)
        self.assert_no_finding(Recording().add_evenly("jdk.ThreadStart", 400, "com.shop.Pool.fill:19", "java.lang.Thread.start"))

    def test_process_churn(self):
        recording = Recording().add_evenly("jdk.ProcessStart", 1000, "com.shop.Images.convert:23", "java.lang.ProcessBuilder.start")
        self.assert_finding(recording, "high", "process-churn", "100 processes a second", 23)
        self.assert_no_finding(Recording().add_evenly("jdk.ProcessStart", 40, "com.shop.Images.convert:23", "java.lang.ProcessBuilder.start"))


class Machine(RuleCase):
    def test_throttling_during_the_recording(self):
        self.assert_finding(Recording().add_throttling(8), "high", "cpu-throttling", "throttled for 5.76 s, in 80 % of its CPU periods")
        self.assert_no_finding(Recording().add_throttling(0))

    def test_one_reading_has_only_the_totals(self):
        recording = Recording().add("jdk.ContainerCPUThrottling", cpuElapsedSlices=1000, cpuThrottledSlices=900)
        self.assert_finding(recording, "medium", "cpu-throttling", "90 % of its CPU periods since it started")
        self.assert_no_finding(Recording().add("jdk.ContainerCPUThrottling", cpuElapsedSlices=-1, cpuThrottledSlices=-1))

    def test_environment_ranks_below_a_cause_with_a_line(self):
        recording = Recording().add_throttling(10).add_load(0.2, 1.0).add_regex_fault()
        self.assertEqual([finding["kind"] for finding in self.list_findings(recording)], ["cpu-hotspot", "cpu-throttling", "busy-machine"])

    def test_load(self):
        self.assert_finding(Recording().add_load(0.25, 1.0), "medium", "busy-machine", "Other processes used 75 % of the machine’s CPUs")
        self.assert_finding(Recording().add_load(0.95, 1.0), "low", "cpu-saturation", "The JVM used 95 %")
        self.assert_no_finding(Recording().add_load(0.25, 0.6))

    def test_memory(self):
        def record_swap(used_size):
            recording = Recording().add("jdk.PhysicalMemory", totalSize=100, usedSize=used_size)
            return recording.add_each_second("jdk.SwapSpace", freeSize=lambda second: (1000 - 100 * second) * MEBIBYTE)

        self.assert_finding(record_swap(99), "medium", "memory-pressure", "swapped out 900 MiB")
        self.assert_no_finding(record_swap(50))
        self.assert_finding(Recording().add_each_second("jdk.ContainerMemoryUsage", memoryFailCount=lambda second: second),
                            "low", "memory-pressure", "charges: 9")
        self.assert_no_finding(Recording().add_each_second("jdk.ContainerMemoryUsage", memoryFailCount=7))

    def test_system_load_of_a_jvm(self):
        self.assert_finding(Recording().add_load(0.2, 0.8, system=0.6), "medium", "kernel-time", "75 % of the CPU time")
        self.assert_no_finding(Recording().add_load(0.6, 0.8, system=0.1))
        self.assert_no_finding(Recording().add_load(0.001, 0.8, system=0.004))

    def test_context_switches_of_the_machine(self):
        for n_cpus, expected in ((2, ["context-switches"]), (64, [])):
            recording = Recording().add("jdk.CPUInformation", hwThreads=n_cpus).add("jdk.ThreadContextSwitchRate", switchRate=90000.0)
            self.assertEqual([finding["kind"] for finding in self.list_findings(recording)], expected)


def format_counts(counts, user_seconds=1.9, system_seconds=0.1):
    lines = "".join(f"  {value}      {event}\n" for event, value in counts.items())
    return (f" Performance counter stats for './shop':\n\n  2000.00 msec task-clock\n{lines}\n  2.000000000 seconds time elapsed\n\n"
            f"  {user_seconds:.9f} seconds user\n  {system_seconds:.9f} seconds sys\n")


def format_samples(event, period, seconds, *frames):
    stack = "".join(f"\t{frame}\n" for frame in frames)
    return "".join(f"shop 7 {100 + second:.6f}: {period} {event}:\n{stack}\n" for second in seconds)


class Counters(RuleCase):
    FILL = ("401000 fill_table+0x10 (/opt/shop/shop)", "401100 main+0x10 (/opt/shop/shop)")
    SECONDS = [index / 100 for index in range(300)]

    def test_ratios(self):
        for dividend, divisor, kind, amount, healthy_amount, title in (
                ("cycles", "instructions", "high-cpi", 5 * 10**9, 15 * 10**8, "5.00 cycles per instruction"),
                ("cache-misses", "cache-references", "cache-misses", 7 * 10**8, 10**8, "70 % of the last-level cache"),
                ("L1-dcache-load-misses", "L1-dcache-loads", "cache-misses", 3 * 10**8, 10**7, "30 % of the L1"),
                ("dTLB-load-misses", "dTLB-loads", "cache-misses", 5 * 10**7, 10**6, "5 % of the data TLB"),
                ("branch-misses", "branches", "branch-misses", 2 * 10**8, 10**7, "20 % of the branches")):
            with self.subTest(dividend):
                self.assert_finding(format_counts({dividend: amount, divisor: 10**9}), "medium", kind, title)
                self.assert_no_finding(format_counts({dividend: healthy_amount, divisor: 10**9}))
                self.assert_no_finding(format_counts({dividend: amount // 1000, divisor: 10**6}))

    def test_sampled_ratio_names_the_function(self):
        capture = format_samples("cycles", 2 * 10**7, self.SECONDS, *self.FILL) + format_samples("instructions", 4 * 10**6, self.SECONDS, *self.FILL)
        self.assertIn(("high-cpi", "fill_table"), [(finding["kind"], finding["method"]) for finding in self.list_findings(capture)])

    def test_counted_events(self):
        self.assert_finding(format_counts({"context-switches": 200000}), "medium", "context-switches", "100000 times a second")
        self.assert_finding(format_counts({"page-faults": 600000}), "medium", "page-faults", "300000 page faults a second")
        self.assert_finding(format_counts({"major-faults": 4000}), "medium", "page-faults", "2000 major page faults a second")
        self.assert_finding(format_counts({"page-faults": 10}, 0.5, 1.5), "medium", "kernel-time", "75 % of the CPU time")
        self.assert_no_finding(format_counts({"context-switches": 6000, "page-faults": 9000, "major-faults": 20}))

    def test_page_faults_are_high_only_if_they_go_on(self):
        for seconds, severity in ((self.SECONDS, "high"), ([second / 10 for second in self.SECONDS], "medium")):
            capture = format_samples("page-faults", 2000, seconds, *self.FILL) + format_samples("page-faults", 1, [3], self.FILL[1])
            finding = self.list_findings(capture)[0]
            self.assertEqual([finding[key] for key in ("severity", "kind", "method")], [severity, "page-faults", "fill_table"])

    def test_preempted_threads(self):
        for wait_seconds, expected in ((0.008, ["Runnable threads waited 2.40 s for a CPU"]), (0.0001, [])):
            capture = "".join(f"{format_samples('cpu-clock', 2 * MILLISECOND, [second], *self.FILL)}"
                              f"shop 7 {100.001 + second:.6f}: PERF_RECORD_SWITCH OUT preempt\n"
                              f"shop 7 {100.001 + second + wait_seconds:.6f}: PERF_RECORD_SWITCH IN\n" for second in self.SECONDS)
            self.assertEqual([finding["title"] for finding in self.list_findings(capture) if finding["kind"] == "busy-machine"], expected)

    def test_kernel_samples(self):
        self.assert_finding("main;compute 100\nmain;flush;write;vfs_write_[k] 300\n", "medium", "kernel-time", "75 % of the CPU time")
        self.assert_no_finding("main;compute 300\nmain;flush;write;vfs_write_[k] 100\n", "kernel-time")
        self.assert_no_finding("main;compute 10\nmain;flush;write;vfs_write_[k] 30\n", "kernel-time")


WORKER = ["java.util.concurrent.ThreadPoolExecutor.runWorker(ThreadPoolExecutor.java:1136)", "java.lang.Thread.run(Thread.java:840)"]
REQUEST = [*(f"{name}(Valve.java:1)" for name in SERVER[1:]), *WORKER]
PARK = "jdk.internal.misc.Unsafe.park(Native Method)"
IDLE = ("WAITING", PARK, "java.util.concurrent.ThreadPoolExecutor.getTask(ThreadPoolExecutor.java:1062)", *WORKER)
READ = ("RUNNABLE", "sun.nio.ch.Net.poll(Native Method)", "sun.nio.ch.NioSocketImpl.read(NioSocketImpl.java:346)")
QUERY = (*READ, "com.shop.Stock.query(Stock.java:54)", *REQUEST)
BLOCKED = ("BLOCKED", "com.shop.Cache.get(Cache.java:17)", "- waiting to lock <0x10> (a com.shop.Cache)", *REQUEST)


def format_stack(lines):
    return "".join(f"\t{line}\n" if line.startswith("-") else f"\tat {line}\n" for line in lines)


def format_dump(threads, second=0):
    """Each thread is its state, and then its frames and locks."""
    text = f"2027-01-02 07:11:{second:02}\nFull thread dump OpenJDK 64-Bit Server VM (21.0.2+13 mixed mode):\n\n"
    for index, (state, *lines) in enumerate(threads, 1):
        text += f'"exec-{index}" #{index} prio=5 tid=0x{index} nid=0x{index}\n   java.lang.Thread.State: {state}\n{format_stack(lines)}\n'
    return text


def format_series(threads, interval=5):
    return "".join(format_dump(threads, index * interval) for index in range(3))


def create_transfer(held_lock, awaited_lock, verb="waiting to lock"):
    return ("BLOCKED", "com.shop.Bank.transfer(Bank.java:30)", f"- {verb} {awaited_lock}", f"- locked {held_lock}", *WORKER)


class ThreadDumps(RuleCase):
    PARKED = ("WAITING", PARK, "- parking to wait for  <0x10> (a java.util.concurrent.locks.ReentrantLock$NonfairSync)",
              "java.util.concurrent.locks.ReentrantLock.lock(ReentrantLock.java:322)", "com.shop.Bank.move(Bank.java:41)", *WORKER)
    REPORT = ('Found one Java-level deadlock:\n=====\n"exec-1":\n  which is held by "exec-2"\n\n'
              f'Java stack information for the threads listed above:\n=====\n"exec-1":\n{format_stack(PARKED[1:])}"exec-2":\n{format_stack(PARKED[1:])}\n')

    def test_cycle_is_found_without_a_report(self):
        for verb, first, second in (("waiting to lock", "<0x1>", "<0x2>"), (" blocked on", "java.lang.Object@1a", "java.lang.Object@2b")):
            capture = format_series([create_transfer(first, second, verb), create_transfer(second, first, verb), IDLE])
            self.assertEqual([(finding["severity"], finding["title"], finding["line"], finding["metric"]) for finding in self.list_findings(capture)],
                             [("high", "2 threads are deadlocked (exec-1, exec-2)", 30, "deadlocked")])

    def test_chain_of_locks_is_no_deadlock(self):
        self.assert_no_finding(format_dump([create_transfer("<0x1>", "<0x2>"), create_transfer("<0x2>", "<0x3>")]))

    def test_monitor_that_wait_has_released_is_not_held(self):
        waiter = ("BLOCKED", "java.lang.Object.wait(Native Method)", "- waiting to re-lock in wait() <0x1>",
                  "com.shop.Bank.poll(Bank.java:9)", "- locked <0x1>")
        self.assert_no_finding(format_dump([waiter, waiter]))

    def test_cycle_does_not_span_dumps(self):
        self.assert_no_finding(format_dump([create_transfer("<0x1>", "<0x2>"), IDLE]) + format_dump([IDLE, create_transfer("<0x2>", "<0x1>")], 5))

    def test_report_names_the_owners_of_concurrent_locks(self):
        self.assert_finding(format_dump([self.PARKED, self.PARKED, IDLE]) + self.REPORT, "high", "deadlock", "2 threads are deadlocked", 41)

    def test_deadlock_in_a_recording(self):
        dump = format_dump([self.PARKED, self.PARKED] + [IDLE] * 400)
        self.assert_finding(Recording().add("jdk.ThreadDump", result=dump + self.REPORT), "high", "deadlock", "(exec-1, exec-2)", 41)
        self.assert_no_finding(Recording().add("jdk.ThreadDump", result=dump))

    def test_contention(self):
        self.assert_finding(format_dump([BLOCKED] * 9 + [IDLE] * 50), "high", "lock-contention", "waiting for a lock at one line (9 per dump)", 17)
        self.assert_no_finding(format_dump([BLOCKED] * 2 + [IDLE] * 50))

    def test_idle_threads_and_background_loops_are_not_reported(self):
        heartbeat = ("TIMED_WAITING", "java.lang.Thread.sleep(Native Method)", "com.shop.Heartbeat.run(Heartbeat.java:8)", WORKER[1])
        reader = (*READ, "com.shop.Feed.run(Feed.java:20)", WORKER[1])
        self.assert_no_finding(format_series([IDLE] * 8 + [heartbeat, reader]))

    def test_stuck_thread(self):
        self.assert_finding(format_series([QUERY, IDLE]), "medium", "stuck-thread", "exec-1 has been waiting for the network at one line for 10.0 s", 54)
        self.assert_no_finding(format_series([QUERY, IDLE], interval=1))
        self.assert_no_finding(format_dump([QUERY], 0) + format_dump([IDLE], 5) + format_dump([QUERY], 10))

    def test_saturated_pool(self):
        self.assert_first_finding(format_series([QUERY] * 8), "saturated-pool", "com.shop.Stock.query", 54,
                                  "All 8 threads of exec-* are busy, and 100.0 % are waiting for the network")
        self.assert_no_finding(format_series([QUERY] * 8 + [IDLE]), "saturated-pool")

    def test_pool_that_computes_is_low(self):
        threads = [("RUNNABLE", f"com.shop.Batch.run(Batch.java:{line})", *WORKER) for line in range(1, 9)]
        self.assertEqual([(finding["severity"], finding["kind"]) for finding in self.list_findings(format_dump(threads))], [("low", "saturated-pool")])


class MissingData(RuleCase):
    def list_missing(self, capture):
        return [(finding["severity"], finding["title"], finding["advice"]) for finding in self.ask("findings", self.write_capture(capture))["findings"]
                if finding["kind"] == "missing-data"]

    def test_one_finding_lists_the_events_that_were_off(self):
        recording = Recording().add_lock_fault()
        for event, value in (("jdk.GarbageCollection", "true"), ("jdk.ExecuteVMOperation", "true"),
                             ("jdk.OldObjectSample", "true"), ("jdk.SocketRead", "false")):
            recording.add("jdk.ActiveSetting", id=recording.ids[event], name="enabled", value=value)
        self.assertEqual(self.list_missing(recording), [
            ("info", "Not checked, for lack of data: allocation, I/O",
             "Record with settings=profile, or with jdk.ObjectAllocationSample#enabled=true,jdk.SocketRead#enabled=true.")])

    def test_enabled_event_that_never_occurred_is_not_missing(self):
        recording = Recording()
        for event in ("GarbageCollection", "ExecuteVMOperation", "OldObjectSample", "SocketRead", "JavaMonitorEnter", "ObjectAllocationSample"):
            recording.add("jdk.ActiveSetting", id=recording.ids[f"jdk.{event}"], name="enabled", value="true")
        self.assertEqual(self.list_missing(recording), [])

    def test_other_formats(self):
        self.assertIn("three dumps", self.list_missing(format_dump([IDLE]))[0][2])
        self.assertNotIn("three dumps", self.list_missing(format_series([IDLE]))[0][2])
        self.assertIn("--switch-events", self.list_missing(format_samples("cycles", 1, [0], *Counters.FILL))[0][2])
        self.assertIn("perf record -g", self.list_missing(format_counts({}))[0][2])


class Notices(RuleCase):
    def record_truncated_stacks(self, metric_count):
        chunk = Chunk(events={f"shop.Event{index}": USUAL for index in range(metric_count)})
        for index in range(metric_count):
            chunk.add(f"shop.Event{index}", chunk.stack("com.shop.Orders.submit", truncated=True))
        return self.write_capture(chunk)

    def list_truncation_notices(self, path):
        return [notice for notice in self.ask("info", path)["notices"] if notice["kind"] == "truncated-stacks"]

    def test_repeats_are_merged_in_info_and_kept_for_each_metric(self):
        path = self.record_truncated_stacks(8)
        [notice] = self.list_truncation_notices(path)
        self.assertEqual((notice["metric"], notice["metrics"]), ("shop.Event0", [f"shop.Event{index}" for index in range(8)]))
        self.assertIn("7 more metrics have such a notice", notice["message"])
        self.assertEqual(self.run_program("info", path).stderr.count(b"were too deep"), 1)
        self.assertIn(b"Event7: 1 of 1 stacks", self.run_program("top", path, "--metric", "shop.Event7").stderr)

    def test_few_notices_stay_apart(self):
        self.assertEqual(len(self.list_truncation_notices(self.record_truncated_stacks(3))), 3)
