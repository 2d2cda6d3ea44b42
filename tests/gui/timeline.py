"""The Timeline and the Heat Map."""
import unittest
from typing import Any

from gui.case import WindowCase
from gui.desktop import descend, private_desktop, until, xdotool
from support.jfr import USUAL, Chunk

MILLISECOND = 10**6
LABEL_WIDTH, RIGHT_MARGIN = 170, 10
SECONDS = 8


def setUpModule() -> None:
    unittest.enterModuleContext(private_desktop())


def create_recording() -> bytes:
    """worker-1 runs A.early for 4 s and then A.late. worker-2 is blocked by it from 2 s to 6 s. Two virtual threads each serve a request.

    A.spin is the first finding, so that the window opens on the CPU metric.
    """
    chunk = Chunk(events={"jdk.JavaMonitorEnter": USUAL + "monitorClass:java.lang.Class* previousOwner:java.lang.Thread*",
                          "shop.Request": USUAL + "path:java.lang.String"}, labels={"shop.Request": "Request"})
    owner = chunk.thread("worker-1", 11)
    for time in range(5, SECONDS * 1000, 10):
        chunk.sample("A.early;A.spin" if time < 4000 else "A.late;A.spin", thread=owner, startTime=time * MILLISECOND)
    chunk.add("jdk.JavaMonitorEnter", chunk.stack(chunk.frame(chunk.method("shop.Cache", "get"), 42)), chunk.thread("worker-2", 12),
              startTime=2000 * MILLISECOND, duration=4000 * MILLISECOND, monitorClass=chunk.klass("shop.Cache"), previousOwner=owner)
    for thread_id, start, path in ((50, 1000, "/cart"), (51, 6000, "/checkout")):
        thread = chunk.thread("", thread_id, virtual=True)
        chunk.add("shop.Request", "A.serve", thread, startTime=start * MILLISECOND, duration=1000 * MILLISECOND, path=path)
        chunk.sample("A.serve", thread=thread, startTime=(start + 500) * MILLISECOND)
    return chunk.finish(duration=SECONDS * 1000 * MILLISECOND)


class TimelineCase(WindowCase):
    def open_view(self, view_id: str, image_name: str) -> Any:
        """Returns the drawing area of the view, which is above Methods."""
        recording = self.write(create_recording())
        self.open(recording, state=f"[Window]\nwidth=1400\nheight=900\n[Layout]\nsampled=v0.6 {view_id} methods\n")
        until(lambda: "A.early" in self.window.names("Methods"))
        return self.window.find("image", image_name)

    def wait_for_methods(self, *expected: str) -> None:
        self.sees(lambda: set(self.window.names("Methods")) - {"A.spin"}, set(expected))


class Timeline(TimelineCase):
    def setUp(self) -> None:
        super().setUp()
        self.tracks = self.open_view("timeline", "Thread tracks")
        self.shows("Blocked")

    def get_point(self, seconds: float, y: int) -> tuple[int, int]:
        (left, top), (right, _) = self.window.point(self.tracks, 0, 0), self.window.point(self.tracks, 1, 0)
        return left + LABEL_WIDTH + round((right - left - LABEL_WIDTH - RIGHT_MARGIN) * seconds / SECONDS), top + y

    def get_track_point(self, seconds: float, position: int) -> tuple[int, int]:
        """Position 1 is the first track below that of all threads."""
        return self.get_point(seconds, 50 + 32 * position - 16)

    def wait_for_tooltip(self, point: tuple[int, int], *expected_lines: str) -> None:
        def read_lines() -> set[str]:
            xdotool("mousemove", "--window", self.window.id, *point)
            return {line for label in descend(self.window.root.parent, "label") for line in label.name.splitlines()}
        until(lambda: set(expected_lines) <= read_lines(), lambda: f"for {expected_lines} among {read_lines()}")

    def wait_for_description(self, expected: str) -> None:
        self.sees(lambda: self.tracks.description, expected)

    def test_keys_zoom_to_a_microsecond_and_filter(self) -> None:
        self.window.press("ctrl+7", "plus", "Right", "Right")
        self.wait_for_description("All threads · Showing 4.00 s from 4.00 s")
        self.window.press("Return")
        self.wait_for_methods("A.late", "A.serve")
        self.window.press(*["plus"] * 24)
        until(lambda: "Showing 1.00 µs" in self.tracks.description, lambda: self.tracks.description)
        self.window.press("Escape", "Escape")
        self.wait_for_description("All threads")

    def test_the_wheel_zooms_around_the_pointer(self) -> None:
        xdotool("mousemove", "--window", self.window.id, *self.get_point(0, 30), "keydown", "ctrl", "click", 4, "keyup", "ctrl")
        self.wait_for_description("All threads · Showing 5.00 s from 0.00 s")

    def test_a_wait_names_its_lock_owner_and_line(self) -> None:
        self.window.press("ctrl+7", "Down", "space", "Down", "Down")
        self.wait_for_description("worker-2")
        self.wait_for_tooltip(self.get_track_point(4, 4), "Blocked: shop.Cache, held by worker-1", "For 4.00 s", "In Cache.get, line 42")
        self.window.click(self.get_track_point(4, 4), times=2)
        self.wait_for_description("worker-2 · Showing 6.00 s from 1.00 s")

    def test_a_drag_filters_by_pool_and_time(self) -> None:
        self.window.drag(self.get_track_point(0.5, 2), self.get_track_point(3, 2))
        self.wait_for_methods("A.early")

    def test_a_click_on_a_request_selects_its_virtual_thread(self) -> None:
        self.wait_for_tooltip(self.get_track_point(6.5, 1), "Slowest here: 1.00 s", "/checkout")
        self.window.click(self.get_track_point(6.5, 1))
        self.wait_for_description("[virtual thread] (51) · 6.00 s – 7.00 s")
        self.wait_for_methods("A.serve")

    def test_only_active_virtual_threads_have_tracks(self) -> None:
        self.window.press("ctrl+7", "Down", "Down", "space", "Down")
        self.wait_for_description("[virtual thread] (50)")
        self.window.press("Up", "plus", "Right", "Right", "Down")
        self.wait_for_description("[virtual thread] (51) · Showing 4.00 s from 4.00 s")


class HeatMap(TimelineCase):
    def setUp(self) -> None:
        super().setUp()
        self.grid = self.open_view("heat-map", "Heat map cells")
        self.sees(lambda: self.grid.description, "0.00 s – 0.02 s: 2 samples")

    def test_a_drag_filters_and_a_second_compares(self) -> None:
        self.window.drag(self.window.point(self.grid, 0.34), self.window.point(self.grid, 0.46))
        self.wait_for_methods("A.early")
        self.window.drag(self.window.point(self.grid, 0.58), self.window.point(self.grid, 0.7))
        self.wait_for_methods("A.early", "A.late")
        self.shows("Before")

    def test_keys_select_ranges(self) -> None:
        self.window.click(self.window.point(self.grid))
        self.window.press("Home", "Right", "Right", "shift+Right", "shift+Up")
        self.sees(lambda: self.grid.description, "2.00 s – 3.04 s: 104 samples")
        self.window.press("Return")
        self.wait_for_methods("A.early")
        self.window.press("End", "shift+Down", "Return")
        self.wait_for_methods("A.early", "A.late")
        self.window.press("Escape")
        self.wait_for_methods("A.early", "A.late", "A.serve")
