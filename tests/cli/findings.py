"""The rules for the main kinds of finding, their ranking, and the findings subcommand."""
from support.case import Case
from support.jfr import USUAL, Chunk

SECOND = 10**9
MILLISECOND = 10**6
MEBIBYTE = 1 << 20
EVENTS = {
    "jdk.GCPhasePause": "startTime:long duration:long name:java.lang.String",
    "jdk.GCHeapSummary": "startTime:long heapUsed:long",
    "jdk.SystemGC": USUAL,
    "jdk.VirtualThreadPinned": USUAL,
    "jdk.OldObjectSample": USUAL,
    "jdk.ExceptionStatistics": "startTime:long throwables:long",
}
SERVER = ["java.lang.Thread.run", *(f"org.apache.catalina.Valve{index}.invoke" for index in range(10))]


class Service(Chunk):
    """Ten seconds of a service with eight workers, an even CPU load, an idle pool and a heartbeat."""

    def __init__(self, background_samples=100):
        super().__init__(events=EVENTS)
        self.workers = [self.thread(f"worker-{index}", 10 + index) for index in range(8)]
        for index in range(background_samples):
            self.sample(self.request_stack(f"com.shop.Step{index % 20}.run:5"), thread=self.workers[index % 8],
                        startTime=index * 10 * SECOND // background_samples)
        idle = self.stack("java.lang.Thread.run", "java.util.concurrent.ThreadPoolExecutor.getTask", "jdk.internal.misc.Unsafe.park")
        heartbeat = self.stack("java.lang.Thread.run", "com.shop.Heartbeat.run", "java.lang.Thread.sleep")
        for second in range(10):
            self.add("jdk.ThreadSleep", heartbeat, self.thread("heartbeat", 2), startTime=second * SECOND, duration=SECOND - 1)
            for worker in self.workers:
                self.add("jdk.ThreadPark", idle, worker, startTime=second * SECOND, duration=SECOND // 2)

    def request_stack(self, *names):
        """A name may end in ":LINE"."""
        frames = []
        for name in names:
            method, _, line = name.partition(":")
            frames.append(self.frame(self.method(*method.rsplit(".", 1)), int(line or 0)))
        return self.stack(*SERVER, *frames)

    def add_evenly(self, event, count, *names, **fields):
        stack = self.request_stack(*names)
        for index in range(count):
            self.add(event, stack, self.workers[index % 8], startTime=index * 9 * SECOND // count, **fields)
        return self

    def add_pauses(self, count, duration):
        for index in range(count):
            self.add("jdk.GCPhasePause", startTime=index * 9 * SECOND // count, duration=duration, name="GC Pause")
        return self

    def add_heap_sizes(self, mebibytes):
        for second, size in enumerate(mebibytes):
            self.add("jdk.GCHeapSummary", startTime=second * SECOND, heapUsed=size * MEBIBYTE)
        return self

    def add_regex_fault(self):
        return self.add_evenly("jdk.ExecutionSample", 300, "com.shop.Orders.validate:42", "java.lang.String.matches",
                               "java.util.regex.Pattern.compile")

    def add_lock_fault(self):
        return self.add_evenly("jdk.JavaMonitorEnter", 176, "com.shop.OrderCache.get:17", duration=100 * MILLISECOND,
                               monitorClass=self.klass("com.shop.OrderCache"))


class FindingsCase(Case):
    def write_capture(self, capture):
        return self.write(capture.finish(duration=10 * SECOND) if isinstance(capture, Chunk) else capture)

    def list_findings(self, capture, *options):
        return [finding for finding in self.ask("findings", self.write_capture(capture), *options)["findings"] if finding["severity"] != "info"]

    def assert_first_finding(self, capture, kind, method, line, title):
        findings = self.list_findings(capture)
        self.assertEqual([findings[0][key] for key in ("severity", "kind", "method", "line")], ["high", kind, method, line])
        self.assertIn(title, findings[0]["title"])
        return findings

    def assert_no_high_finding(self, capture):
        self.assertEqual([finding["title"] for finding in self.list_findings(capture) if finding["severity"] == "high"], [])


class Cpu(FindingsCase):
    def test_library_work_is_charged_to_the_own_line_and_named(self):
        self.assert_first_finding(Service().add_regex_fault(), "cpu-hotspot", "com.shop.Orders.validate", 42,
                                  "75.0 % of the CPU goes to one line, mostly for regex compilation")

    def test_method_with_several_hot_lines_is_one_finding(self):
        service = Service().add_evenly("jdk.ExecutionSample", 210, "com.shop.Related.find:24")
        service.add_evenly("jdk.ExecutionSample", 190, "com.shop.Related.find:25")
        findings = self.assert_first_finding(service, "cpu-hotspot", "com.shop.Related.find", 24, "80.0 % of the CPU goes to Related.find")
        self.assertEqual(len(findings), 1)

    def test_unknown_library_work_is_named_by_its_entry_point(self):
        service = Service().add_evenly("jdk.ExecutionSample", 300, "com.shop.Search.run:8", "org.apache.lucene.IndexSearcher.search",
                                       "org.apache.lucene.Scorer.next")
        self.assert_first_finding(service, "cpu-hotspot", "com.shop.Search.run", 8, "mostly in its call of IndexSearcher.search")

    def test_line_that_starts_the_whole_program_is_not_high(self):
        service = Service(0)
        for index in range(100):
            service.add_evenly("jdk.ExecutionSample", 10, "com.shop.Main.main:3", "org.h2.Server.start", f"org.h2.Part{index}.run")
        finding = self.list_findings(service)[0]
        self.assertEqual((finding["severity"], finding["line"]), ("medium", 3))
        self.assertIn("mark the library as own code", finding["advice"])

    def test_large_share_of_few_samples_is_not_high(self):
        self.assert_no_high_finding(Service(45).add_evenly("jdk.ExecutionSample", 17, "com.shop.Page.tag:59"))
        self.assert_no_high_finding("com/shop/A.a 3\ncom/shop/B.b 2\n")

    def test_capture_without_times_is_diagnosed_by_share(self):
        self.assert_first_finding("main;shop::Book::add;malloc 700\nmain;shop::Book::match 300\n", "allocation", "shop::Book::add", None,
                                  "70.0 % of the CPU goes to shop::Book::add, mostly for malloc and free")

    def test_library_method_is_not_called_own(self):
        finding = self.list_findings(Service().add_evenly("jdk.ExecutionSample", 900, "org.h2.Scan.next:7", "java.util.HashMap.get"))[0]
        self.assertEqual((finding["method"], finding["own"]), ("org.h2.Scan.next", False))

    def test_burst_on_a_request_thread_is_a_latency_spike(self):
        for thread_name, expected_severity in (("worker-9", "high"), ("scheduler", "medium")):
            service = Service()
            for index in range(60):
                service.sample(service.request_stack("com.shop.Matcher.distance:28"), thread=service.thread(thread_name, 30),
                               startTime=3 * SECOND + index * 10 * MILLISECOND)
            finding = self.list_findings(service)[0]
            self.assertEqual((finding["kind"], finding["severity"], finding["line"]), ("latency-spike", expected_severity, 28))
            self.assertIn("for 600 ms", finding["title"])


class Waits(FindingsCase):
    def test_idle_pool_and_heartbeat_are_no_findings(self):
        self.assertEqual(self.list_findings(Service()), [])

    def test_lock_contention_names_the_lock(self):
        self.assert_first_finding(Service().add_lock_fault(), "lock-contention", "com.shop.OrderCache.get", 17,
                                  "Threads waited 17.6 s for the lock on OrderCache (94.6 % of active time)")

    def test_exhausted_connection_pool(self):
        service = Service().add_evenly("jdk.ThreadPark", 100, "com.shop.Orders.load:9", "com.zaxxer.hikari.pool.HikariPool.getConnection",
                                       "java.util.concurrent.SynchronousQueue.poll", duration=80 * MILLISECOND)
        self.assert_first_finding(service, "lock-contention", "com.shop.Orders.load", 9, "8.00 s for an exhausted pool")

    def test_slow_socket_and_file(self):
        service = Service().add_evenly("jdk.SocketWrite", 100, "com.shop.Partner.call:30", duration=90 * MILLISECOND, host="partner")
        self.assert_first_finding(service, "slow-io", "com.shop.Partner.call", 30, "9.00 s for the host partner")
        service = Service().add_evenly("jdk.FileRead", 100, "com.shop.Log.read:4", duration=90 * MILLISECOND, path="/data/log")
        self.assert_first_finding(service, "slow-io", "com.shop.Log.read", 4, "9.00 s for the file /data/log")

    def test_io_below_the_event_threshold_is_estimated_from_native_samples(self):
        service = Service().add_evenly("jdk.NativeMethodSample", 200, "com.shop.Log.write:6", "java.io.FileOutputStream.write")
        for index in range(250):
            service.add("jdk.NativeMethodSample", "java.lang.Thread.run;sun.nio.ch.Net.accept", service.thread("acceptor", 4),
                        startTime=index * 36 * MILLISECOND)
        self.assert_first_finding(service, "slow-io", "com.shop.Log.write", 6, "an estimated 8.00 s for file I/O")

    def test_native_samples_with_a_short_period_stand_for_less_time(self):
        service = Service()
        for index in range(400):
            service.add("jdk.NativeMethodSample", service.request_stack("com.shop.Log.write:6", "java.io.FileOutputStream.write"),
                        service.workers[index % 8], startTime=index * MILLISECOND)
        self.assertIn("an estimated 400 ms for file I/O", self.list_findings(service)[0]["title"])

    def test_thread_that_waits_for_messages_is_idle(self):
        service = Service()
        service.add("jdk.SocketWrite", "java.lang.Thread.run;com.shop.Feed.run", service.thread("feed", 3), duration=9 * SECOND, host="feed")
        self.assertEqual(self.list_findings(service), [])

    def test_sleep_in_a_request(self):
        service = Service().add_evenly("jdk.ThreadSleep", 100, "com.shop.Payment.retry:12", "java.lang.Thread.sleep", duration=200 * MILLISECOND)
        self.assert_first_finding(service, "sleep", "com.shop.Payment.retry", 12, "slept 20.0 s")

    def test_main_thread_that_only_keeps_time_is_idle(self):
        service = Service(0)
        for second in range(10):
            service.sample("com.shop.Main.main", startTime=second)
            service.add("jdk.ThreadSleep", "com.shop.Main.main;java.lang.Thread.sleep", startTime=second * SECOND, duration=SECOND - 1)
        self.assertEqual(self.list_findings(service), [])

    def test_pinning_ranks_above_the_wait_that_pins(self):
        service = Service().add_evenly("jdk.SocketWrite", 100, "com.shop.Partner.call:30", duration=150 * MILLISECOND)
        service.add_evenly("jdk.VirtualThreadPinned", 100, "com.shop.Partner.call:30", duration=100 * MILLISECOND)
        findings = self.assert_first_finding(service, "pinning", "com.shop.Partner.call", 30, "for 10.0 s")
        self.assertEqual((findings[1]["kind"], findings[1]["severity"]), ("slow-io", "medium"))


class Memory(FindingsCase):
    def test_allocation_ranks_above_its_gc_pauses(self):
        service = Service().add_pauses(100, 9 * MILLISECOND)
        service.add_evenly("jdk.ObjectAllocationOutsideTLAB", 640, "com.shop.Page.render:44", allocationSize=4 * MEBIBYTE,
                           objectClass=service.klass("[I"))
        findings = self.assert_first_finding(service, "allocation", "com.shop.Page.render", 44, "allocates 2.50 GiB, mostly int[]")
        self.assertEqual((findings[1]["kind"], findings[1]["severity"]), ("gc", "medium"))

    def test_allocation_and_gc_rank_below_the_work_that_causes_them(self):
        service = Service().add_regex_fault().add_pauses(100, 9 * MILLISECOND)
        service.add_evenly("jdk.ObjectAllocationOutsideTLAB", 640, "com.shop.Orders.validate:42", allocationSize=4 * MEBIBYTE)
        self.assertEqual([(finding["kind"], finding["severity"]) for finding in self.list_findings(service)[:2]],
                         [("cpu-hotspot", "high"), ("allocation", "medium")])

    def test_explicit_gc_names_the_call(self):
        service = Service().add_pauses(40, 40 * MILLISECOND)
        service.add_evenly("jdk.SystemGC", 40, "com.shop.Report.close:45", "java.lang.System.gc", duration=41 * MILLISECOND)
        self.assert_first_finding(service, "gc", "com.shop.Report.close", 45, "1.60 s (16 % of the time), mostly in calls of System.gc()")

    def test_leak_needs_steady_growth(self):
        def create_service(heap_sizes, site="com.shop.Receipts.keep:27"):
            service = Service().add_heap_sizes(heap_sizes)
            for _ in range(50):
                service.add("jdk.OldObjectSample", service.request_stack(site), startTime=10 * SECOND - 1)
            return service

        self.assert_first_finding(create_service(range(100, 200, 10)), "memory-leak", "com.shop.Receipts.keep", 27, "at least 70.0 MiB")
        self.assert_no_high_finding(create_service([20, 100, 150, 150, 150, 150, 150, 150, 150, 150]))
        self.assert_no_high_finding(create_service(range(100, 200, 10), "org.h2.Table.add:3"))


class Exceptions(FindingsCase):
    def create_service(self):
        service = Service()
        for second in range(10):
            service.add("jdk.ExceptionStatistics", startTime=second * SECOND, throwables=second * 50000)
        return service

    def test_rate_comes_from_the_counter_when_events_are_throttled(self):
        service = self.create_service()
        service.add_evenly("jdk.JavaExceptionThrow", 300, "com.shop.Facets.parse:30", "java.lang.Integer.parseInt",
                           thrownClass=service.klass("java.lang.NumberFormatException"))
        self.assert_first_finding(service, "exceptions", "com.shop.Facets.parse", 30, "50000 exceptions a second")

    def test_without_events_the_advice_names_the_option(self):
        self.assertIn("jdk.JavaExceptionThrow#enabled=true", self.list_findings(self.create_service())[0]["advice"])


class Command(FindingsCase):
    def test_fail_on(self):
        faulty = self.write(Service().add_lock_fault().finish(duration=10 * SECOND), "faulty.jfr")
        healthy = self.write(Service().finish(duration=10 * SECOND), "healthy.jfr")
        self.assertEqual(self.run_program("findings", faulty).returncode, 0)
        self.assertEqual(self.run_program("findings", faulty, "--fail-on=high").returncode, 3)
        self.assertEqual(self.run_program("findings", healthy, "--fail-on=low").returncode, 0)
        self.assertEqual(self.run_program("findings", healthy, "--fail-on=severe").returncode, 2)

    def test_text_has_the_file_and_the_line(self):
        self.write("package com.shop;\nclass OrderCache {}\n", "sources/com/shop/OrderCache.java")
        result = self.run_program("findings", self.write_capture(Service().add_lock_fault()), "--source-root=sources")
        self.assertIn("At OrderCache.java:17, in com.shop.OrderCache.get", result.stdout.decode())

    def test_filters_apply_to_every_metric(self):
        service = Service().add_lock_fault().add_regex_fault()
        path = self.write_capture(service)
        kinds = [finding["kind"] for finding in self.ask("findings", path, "--metric=cpu")["findings"]]
        self.assertEqual(kinds, ["cpu-hotspot"])
        self.assertEqual([finding for finding in self.ask("findings", path, "--thread=heartbeat")["findings"] if finding["method"]], [])

    def test_override_moves_the_finding_to_the_caller(self):
        service = Service().add_evenly("jdk.ExecutionSample", 400, "com.shop.Orders.submit:8", "net.vendor.Codec.encode:3")
        path = self.write_capture(service)
        self.assertEqual(self.ask("findings", path)["findings"][0]["method"], "net.vendor.Codec.encode")
        self.assertEqual(self.ask("findings", path, "--library-code=net.vendor")["findings"][0]["method"], "com.shop.Orders.submit")
        self.write("package com.shop;\nclass Orders {}\n", "src/com/shop/Orders.java")
        self.assertEqual(self.ask("findings", path)["findings"][0]["method"], "com.shop.Orders.submit")
