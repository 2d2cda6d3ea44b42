"""The Memory view, and the JVM's configuration in Summary."""

import unittest

from cli.memory import G1_RECORDING, HeapChunk, create_serial_chunk
from gui.case import WindowCase
from gui.desktop import descend, private_desktop, until

STATE = "[Window]\nwidth=1600\nheight=1000\n[Layout]\nsampled=h0.6 memory,summary source\n"


def setUpModule():
    unittest.enterModuleContext(private_desktop())


class Memory(WindowCase):
    def open_memory(self, capture):
        return self.open(capture, state=STATE)

    def show_page(self, title):
        window = self.window
        window.click(window.point(window.find("page tab", title, window.view("Memory"))))

    def list_rows(self, page, table_index=0):
        tables = list(descend(self.window.find("panel", page, self.window.view("Memory")), "list"))
        return list(tables[table_index]) if table_index < len(tables) else []

    def read_column(self, page, column_index, table_index=0):
        return [self.window.labels(row)[column_index] for row in self.list_rows(page, table_index)]

    def test_a_leak_candidate_leads_to_its_root_path_and_line(self):
        window = self.open_memory(G1_RECORDING)
        self.show_page("Leak Candidates")
        self.sees(lambda: self.read_column("Leak Candidates", 0, 1)[2:3], ["Heap.CACHE"])
        window.click(window.point(self.list_rows("Leak Candidates")[1]))
        expected = ["GC root: Class Loader Data", "LauncherHelper.appClass", "Heap.SESSIONS", "HashMap.table", "[11]", "HashMap$Node.value"]
        self.sees(lambda: self.read_column("Leak Candidates", 0, 1), expected)
        until(lambda: "SESSIONS.put" in window.find("text", "Source text").description, lambda: "for line 14 in Source")

    def test_a_recording_without_paths_names_the_option(self):
        chunk = HeapChunk().sample("A.a")
        window = self.open_memory(self.write(chunk.add("jdk.OldObjectSample", "A.a", object=chunk.add_object("Item")).finish()))
        until(lambda: any("no garbage collections" in text for text in window.labels(window.view("Memory"))))
        self.show_page("Leak Candidates")
        until(lambda: any("path-to-gc-roots=true" in text for text in window.labels(window.view("Memory"))))

    def test_the_pages_follow_the_time_range(self):
        window = self.open_memory(self.write(create_serial_chunk().sample("A.a").finish()))
        self.sees(lambda: self.read_column("Overview", 1)[:3], ["3", "3", "70.0 ms"])
        charts = window.find("image", "Memory over time")
        window.drag(window.point(charts, 0.2, 0.1), window.point(charts, 0.8, 0.1))
        self.sees(lambda: self.read_column("Overview", 1)[:3], ["2", "2", "60.0 ms"])
        self.show_page("Collections")
        self.sees(lambda: self.read_column("Collections", 2), ["DefNew", "SerialOld"])

    def test_summary_has_the_flags_without_their_secrets(self):
        window = self.open_memory(self.write(HeapChunk().sample("A.a").add("jdk.JVMInformation", jvmArguments="-Xmx1g -Dp=hunter2").finish()))
        window.show("Summary")
        self.shows("-Xmx1g -Dp=…", window.view("Summary"))
