"""Measures the CPU time of the Timeline's frames while it zooms and pans, maximized, with software rendering.

Usage: PYTHONPATH=tests /usr/bin/python3 tests/bench/timeline_zoom.py PROGRAM CAPTURE...
"""
import os
import pathlib
import re
import statistics
import sys
import tempfile

from gui.desktop import Window, private_desktop, store_state, until

STATE = "[Window]\nwidth=1600\nheight=1000\n[Layout]\nsampled=timeline\n"
KEYS = ["plus", "Right"] * 22 + ["minus", "Left"] * 22


def read_frame_times(log: pathlib.Path) -> list[float]:
    return [float(time) for time in re.findall(r"timeline frame took ([\d.]+) ms", log.read_text())]


def measure_frames(program: str, capture: str, log: pathlib.Path) -> list[float]:
    """Returns the milliseconds of each frame. The first pool is expanded."""
    store_state(STATE)
    window = Window("sh", "-c", 'exec "$0" "$1" >"$2"', program, capture, log, environment={"G_MESSAGES_DEBUG": "all"})
    try:
        until(lambda: "thread states took" in log.read_text(), lambda: "for the thread states")
        window.press("ctrl+7", "Down", "space", "Up")
        window.wait_until_idle()
        first_frame = len(read_frame_times(log))
        for key in KEYS:
            frame_count = len(read_frame_times(log))
            window.press(key)
            until(lambda frame_count=frame_count: len(read_frame_times(log)) > frame_count, lambda: "for a frame")
        return read_frame_times(log)[first_frame:]
    finally:
        window.quit()


def main() -> None:
    program, *captures = map(os.path.abspath, sys.argv[1:])
    with private_desktop(), tempfile.TemporaryDirectory() as directory:
        for index, capture in enumerate(captures):
            log = pathlib.Path(directory, f"{index}.log")
            log.touch()
            times = measure_frames(program, capture, log)
            print(f"{os.path.basename(capture)}: {len(times)} frames, median {statistics.median(times):.1f} ms, maximum {max(times):.1f} ms")


if __name__ == "__main__":
    main()
