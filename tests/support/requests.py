"""A JFR recording of requests whose waits, pauses and samples are known exactly."""
from support.jfr import USUAL, Chunk

MILLISECOND = 10**6
REQUEST_TYPE = {"shop.Request": USUAL + "endpoint:java.lang.String status:int"}
PAUSE_TYPE = {"jdk.GCPhasePause": "startTime:long duration:long eventThread:java.lang.Thread* name:java.lang.String"}
SOURCE = "package shop;\nclass Server {\n  void handle() {\n    render();\n    synchronized (stock) { reserve(); }\n    event.commit();\n  }\n}\n"


def create_recording() -> bytes:
    """Returns 200 requests. Request i of the first 199 starts at 10 i ms and takes 1 ms + i µs, with one CPU sample on line 4.

    The last takes 100 ms from 3 s on: 60 ms blocked on line 5, 10 ms of I/O, and 5 of the 15 ms of a GC pause outside of these.
    """
    chunk = Chunk(events={**REQUEST_TYPE, **PAUSE_TYPE})
    handler = chunk.method("shop/Server", "handle")
    render_stack, lock_stack, commit_stack = (chunk.stack(chunk.frame(handler, line)) for line in (4, 5, 6))
    worker, other_worker = chunk.thread("worker-1", 11), chunk.thread("worker-2", 12)
    for index in range(199):
        start = index * 10 * MILLISECOND
        chunk.add("shop.Request", commit_stack, worker, startTime=start, duration=MILLISECOND + index * 1000,
                  endpoint="/cart" if index % 2 else "/search", status=500 if index % 50 == 0 else 200)
        chunk.sample(render_stack, thread=worker, startTime=start + 1000)
        chunk.sample("shop/Batch.run", thread=other_worker, startTime=start + 1000)
    start = 3000 * MILLISECOND
    chunk.add("shop.Request", commit_stack, other_worker, startTime=start, duration=100 * MILLISECOND, endpoint="/checkout", status=200)
    chunk.add("jdk.JavaMonitorEnter", lock_stack, other_worker, startTime=start, duration=60 * MILLISECOND, monitorClass=chunk.klass("shop/Stock"))
    chunk.add("jdk.GCPhasePause", thread=chunk.thread("VM Thread", 13), startTime=start + 50 * MILLISECOND, duration=15 * MILLISECOND, name="Pause")
    chunk.add("jdk.FileRead", "shop/Files.read", other_worker, startTime=start + 90 * MILLISECOND, duration=30 * MILLISECOND, path="/data")
    chunk.sample("shop/Receipt.print", thread=other_worker, startTime=start + 70 * MILLISECOND)
    chunk.sample("shop/Batch.run", thread=worker, startTime=start + 55 * MILLISECOND)
    chunk.add("jdk.InitialEnvironmentVariable", key="PASSWORD", value="hunter2")
    return bytes(chunk.finish(duration=4 * 10**9))
