"""A private X server, window manager and session bus, and a handle on the program's window in them."""
import contextlib
import functools
import os
import pathlib
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from typing import Any

PATIENCE = int(os.environ.get("TEST_PATIENCE", 60))


@contextlib.contextmanager
def private_desktop(animations: bool = False) -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        def serve(*command: str) -> subprocess.Popen:
            process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
            stack.callback(process.wait)
            stack.callback(process.stdout.close)
            stack.callback(process.terminate)
            return process

        home = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        for name in ("G_DEBUG", "GTK_A11Y", "NO_AT_BRIDGE", "WAYLAND_DISPLAY", "AT_SPI_BUS_ADDRESS", "XDG_CACHE_HOME", "XDG_CURRENT_DESKTOP"):
            os.environ.pop(name, None)
        os.environ.update(HOME=home, XDG_RUNTIME_DIR=home, XDG_DATA_HOME=f"{home}/data", XDG_CONFIG_HOME=f"{home}/config", GSK_RENDERER="cairo",
                          GDK_DEBUG="gl-disable", GSETTINGS_BACKEND="keyfile", GIO_USE_VFS="local", LC_ALL="C.UTF-8", ASAN_OPTIONS="detect_leaks=0")
        settings = pathlib.Path(home, "config/gtk-4.0/settings.ini")
        settings.parent.mkdir(parents=True)
        settings.write_text(f"[Settings]\ngtk-font-name=Cantarell 11\ngtk-enable-animations={int(animations)}\n")
        os.environ["DISPLAY"] = ":" + serve("Xvfb", "-displayfd", "1", "-screen", "0", "1920x1200x24", "-nolisten", "tcp", "-noreset").stdout.readline().strip()
        os.environ["DBUS_SESSION_BUS_ADDRESS"] = serve("dbus-daemon", "--session", "--nofork", "--print-address").stdout.readline().strip()
        serve("openbox", "--sm-disable", "--startup", "echo ready").stdout.readline()
        yield


def state_file() -> pathlib.Path:
    return pathlib.Path(os.environ["XDG_CONFIG_HOME"], "emberline/state.ini")


def store_state(text: str) -> None:
    state_file().parent.mkdir(parents=True, exist_ok=True)
    state_file().write_text(text)


def xdotool(*arguments: object) -> str:
    return subprocess.run(["xdotool", *map(str, arguments)], capture_output=True, text=True, check=True, timeout=PATIENCE).stdout


def until(condition: Callable[[], Any], what: Callable[[], str] = lambda: "") -> Any:
    """Polls for a true value. A widget can go away while it is being read, so errors count as "not yet"."""
    from gi.repository import GLib
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        while GLib.MainContext.default().iteration(False):
            pass
        with contextlib.suppress(GLib.Error, LookupError, AttributeError, TypeError, subprocess.CalledProcessError):
            if found := condition():
                return found
        time.sleep(0.05)
    raise AssertionError("gave up waiting " + what())


@functools.cache
def get_role_name(node: Any) -> str:
    """A widget's role is constant, and each request is a D-Bus round trip."""
    return node.getRoleName()


def descend(node: Any, role: str, name: str | None = None) -> Iterator[Any]:
    """The nearest descendants with a role. Tables are large, and are entered only to look for their parts."""
    # Iterating over `node` would request the child count again for each child.
    for child in map(node.getChildAtIndex, range(node.childCount)):
        found = get_role_name(child)
        if found == role and name in (None, child.name):
            yield child
        elif found != "tree table" or role in ("list", "table row"):
            yield from descend(child, role, name)


class Window:
    def __init__(self, program: str, *arguments: object, environment: dict[str, str] | None = None, stdin: Any = None) -> None:
        import pyatspi
        self.atspi = pyatspi
        self.process = subprocess.Popen([program, *map(str, arguments)], stdin=stdin, env={**os.environ, "G_DEBUG": "fatal-warnings", **(environment or {})})
        try:
            self.id = until(lambda: xdotool("search", "--onlyvisible", "--pid", self.process.pid).split()[-1], lambda: "for a window")
            self.root = until(lambda: [app[0] for app in pyatspi.Registry.getDesktop(0) if app.get_process_id() == self.process.pid][0])
        except AssertionError:
            self.process.kill()
            raise
        self.views: dict[str, Any] = {}

    def quit(self) -> int:
        try:
            # A menu that is still closing can consume the key.
            deadline = time.monotonic() + PATIENCE
            while self.process.poll() is None and time.monotonic() < deadline:
                self.press("ctrl+q")
                with contextlib.suppress(subprocess.TimeoutExpired):
                    self.process.wait(5)
            return self.process.wait(0)
        finally:
            self.process.kill()

    def find(self, role: str, name: str | None = None, within: Any = None) -> Any:
        return until(lambda: next(descend(within or self.root, role, name), None), lambda: f"for the {role} {name}")

    def view(self, title: str) -> Any:
        if title not in self.views:
            self.views[title] = self.find("panel", title)
        return self.views[title]

    def labels(self, within: Any = None) -> list[str]:
        return [label.name for label in descend(within or self.root, "label")]

    def tab(self, title: str) -> Any:
        return until(lambda: [tab for tab in descend(self.root, "page tab") if title in self.labels(tab)][0], lambda: f"for the tab {title}")

    def tabs(self) -> list[list[str]]:
        return [[self.labels(tab)[0] for tab in descend(area, "page tab")] for area in descend(self.root, "page tab list") if area.name != "Memory pages"]

    def rows(self, title: str) -> Iterator[Any]:
        return iter(next(descend(self.view(title), "list"), ()))

    def row(self, title: str, name: str) -> Any:
        return until(lambda: next((row for row in self.rows(title) if name in self.labels(row)), None), lambda: f"for {name} among {self.names(title)}")

    def names(self, title: str) -> list[str]:
        return [self.labels(row)[0] for row in self.rows(title)]

    def selected(self, title: str) -> list[str]:
        return next((self.labels(row) for row in self.rows(title) if row.getState().contains(self.atspi.STATE_SELECTED)), [])

    def point(self, node: Any, across: float = 0.5, down: float = 0.5) -> tuple[int, int]:
        box = until(lambda: (box := node.queryComponent().getExtents(self.atspi.WINDOW_COORDS)).width > 0 and box)
        return int(box.x + box.width * across), int(box.y + box.height * down)

    def click(self, point: tuple[int, int], times: int = 1, button: int = 1) -> None:
        xdotool("mousemove", "--window", self.id, *point, "click", "--repeat", times, "--delay", 50, button)

    def synchronize(self) -> None:
        """Returns once the program's main loop has answered a request that was sent after the input so far."""
        until(lambda: self.process.poll() is not None or self.root.queryComponent().getExtents(self.atspi.WINDOW_COORDS), lambda: "for the main loop")

    def wait_until_idle(self) -> None:
        """Waits until the main loop blocks without a timeout, which means that no timer or animation is pending."""
        def is_idle() -> bool:
            number, _, _, timeout, *_ = pathlib.Path(f"/proc/{self.process.pid}/syscall").read_text().split() + [""] * 3
            # poll() with -1 on x86-64, or ppoll() with a null pointer on x86-64 and AArch64.
            return number == "7" and timeout.endswith("ffffffff") or number in ("271", "73") and timeout == "0x0"
        self.synchronize()
        until(is_idle, lambda: "for the main loop to have no timers")

    def drag(self, start: tuple[int, int], stop: tuple[int, int], can_release: Callable[[], Any] = lambda: True) -> None:
        xdotool("mousemove", "--window", self.id, *start, "mousedown", 1)
        try:
            for step in range(1, 13):
                self.synchronize()
                xdotool("mousemove", "--window", self.id, *(a + (b - a) * step // 12 for a, b in zip(start, stop)))
            self.synchronize()
            until(can_release, lambda: "for the drag to take effect")
        finally:
            xdotool("mouseup", 1)

    def show(self, title: str) -> None:
        self.click(self.point(self.tab(title)[0]))
        until(lambda: self.tab(title).getState().contains(self.atspi.STATE_SELECTED))

    def press(self, *keys: str) -> None:
        xdotool("key", *keys)
