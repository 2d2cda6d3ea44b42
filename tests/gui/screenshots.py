"""Takes the pictures of the manual: screenshots.py PROGRAM FOLDER."""
import pathlib
import subprocess
import sys

sys.dont_write_bytecode = True
sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1]))
from gui.desktop import Window, private_desktop, store_state, until, xdotool  # noqa: E402

PICTURES: dict[str, tuple[str, list[str]]] = {"window": ("light", []), "views": ("dark", ["Call Tree", "Java Hierarchy", "Call Stacks"]),
                                              "comparison": ("light", ["Methods"])}


def compare_times(window: Window) -> None:
    """Compares the start of the recording with the rest."""
    window.show("Timeline")
    for start, stop, keys in ((0.115, 0.22, ["ctrl+b"]), (0.22, 0.99, [])):
        lanes = window.find("image", "Thread tracks")
        (left, top), (right, _) = window.point(lanes, start, 0), window.point(lanes, stop, 0)
        window.drag((left, top + 12), (right, top + 12))
        xdotool("mousemove", 0, 0)  # GTK warns about a click on a tooltip
        window.wait_until_idle()
        if keys:
            window.press(*keys)


def main(program: str, folder: str) -> None:
    with private_desktop():
        for name, (style, views) in PICTURES.items():
            store_state(f"[Window]\nwidth=1440\nheight=860\nstyle={style}\n")
            window = Window(program, "--sample")
            until(lambda: window.selected("Findings") and window.find("text", "Source text").description)
            for title in views:
                window.show(title)
            if name == "comparison":
                compare_times(window)
            xdotool("mousemove", 0, 0)
            window.wait_until_idle()  # for the scroll bars to fade
            subprocess.run(["import", "-window", window.id, "-crop", "1430x850+5+5", "+repage", "-strip", f"{folder}/{name}.png"], check=True)
            window.quit()


if __name__ == "__main__":
    main(*sys.argv[1:])
