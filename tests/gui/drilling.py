"""From a method to its line and its instruction, in the window."""
import os
import pathlib
import platform
import unittest

from cli.programs import LOOP, build, record
from cli.recordings import encode_samples, find_instruction
from gui.case import BUSY_SAMPLE, WindowCase
from gui.desktop import descend, private_desktop, until, xdotool

TILL = "package shop;\nclass Till {\n  void add(long a, long b) {\n  }\n  class Tray {\n    void add(int n) {\n    }\n  }\n  void add(String s) {\n  }\n  void add(int n) {\n    sum += n;\n  }\n}\n"
SPLIT = "[Window]\nwidth=1600\nheight=1000\n[Layout]\nsampled=h0.33 v0.5 methods lines h0.5 source disassembly\n"


def setUpModule():
    unittest.enterModuleContext(private_desktop())


class DrillingTest(WindowCase):
    @unittest.skipUnless(platform.machine() == "x86_64", "the program is for x86-64")
    def test_source_lines_and_disassembly_are_linked(self):
        window = self.open(self.write(record(build(self.folder))), state=SPLIT)
        self.shows_line(LOOP.strip())
        until(lambda: window.selected("Disassembly")[-1].startswith("imul"))
        self.sees(lambda: window.selected("Lines")[-1], LOOP.strip())

        window.click(window.point(window.row("Disassembly", "retq")))
        self.shows("spin.c:6")
        window.click(window.point(window.row("Lines", "return mix(x) + 7;")))
        self.selects("Methods", "host")
        self.shows_line("return mix(x) + 7;")
        self.push("mix · 25.0 %")
        self.shows("mix.h:2")
        until(lambda: window.selected("Disassembly")[-1].startswith("bswap"))

        window.click(window.point(window.row("Methods", "main")))
        self.shows("spin.c:11")
        window.click(window.point(window.find("text", "Source text"), 0.9, 0.9))
        window.press("slash")
        xdotool("type", "^= host")
        self.shows("spin.c:12")
        self.sees(lambda: window.selected("Disassembly")[-1].split(), ["callq", "host"])
        self.push("host · 25.0 %")
        self.selects("Methods", "host")

    def test_jumping_into_text_that_is_not_highlighted_yet(self):
        self.write("".join(f"static const int v{line} = sizeof (struct s) {'+ 1 ' * (line % 50)}; /* TODO */\n" for line in range(1, 6001)), "long.c")
        window = self.open(self.write("".join(f"a 1 1.0: {9000 - line} cycles:\n\t1 v1 (/gone/app)\n  long.c:{line}\n\n" for line in range(1, 6000, 750))))
        self.shows("long.c:1")
        for line in range(751, 6000, 750):
            window.press("ctrl+3", "n")
            self.shows(f"long.c:{line}")
            window.click(window.point(window.view("Source")), times=8, button=5)

    def test_a_missing_binary_shows_offsets_and_the_cure(self):
        window = self.open(self.write("a 1 1.0: 1 cycles:\n\t1234 spin+0x34 (/gone/app)\n\n" * 3 + "a 1 1.0: 1 cycles:\n\t1238 spin+0x38 (/gone/app)\n\n"))
        self.sees(lambda: [window.labels(row)[::2] for row in window.rows("Source")], [["3 cycles (75.0 %)", "+0x34"], ["1 cycle (25.0 %)", "+0x38"]])
        self.assertTrue(any("+srcline" in label for label in window.labels(window.view("Source"))))

    @unittest.skipUnless(platform.machine() == "x86_64", "the program is for x86-64")
    def test_located_binary_is_remembered_and_used_by_the_command_line(self):
        program = build(self.folder / "build", "-Wl,--build-id")
        capture = self.write(encode_samples(program, [[find_instruction(program, "spin", "imul")]] * 10, "/missing/spin"), "a/b/c/d/perf.data")
        renamed = program.rename(program.with_name("renamed"))
        window = self.open(capture)
        self.lists("Methods", ["[unknown] spin"])
        window.click(window.point(window.row("Methods", "[unknown] spin")))
        self.push("Locate Binary")
        self.choose_file("Locate Binary", renamed)
        self.shows("The file was read again")
        window.views.clear()
        self.lists("Methods", ["spin"])
        self.assertEqual(window.quit(), 0)
        self.assertEqual(self.selves(capture), {"spin": 10})

    def test_a_folder_is_asked_for_once(self):
        self.write(TILL, "far/away/src/shop/Till.java")
        self.write("package bank;\nclass Vault {\n  void lock() {}\n}\n", "far/away/src/bank/Vault.java")
        window = self.open(self.write("main;shop.Till.add(int)_[j] 5\nmain;bank.Vault.lock_[j] 2\n", "a/b/c/capture"))
        self.shows("The source was not found.")
        self.push("Choose Folder")
        self.choose_file("Choose Source Folder", f"{self.folder}/far/away/src/shop/")
        self.shows("Till.java:11")
        self.assertEqual(window.quit(), 0)

        window = self.open(self.folder / "a/b/c/capture")
        window.click(window.point(window.row("Methods", "Vault.lock")))
        self.shows("Vault.java:3")
        window.press("ctrl+comma")
        self.push(f"Remove “{self.folder}/far/away/src”", until(lambda: window.root.parent[1]))
        self.shows("The source was not found.")
        window.press("Escape")
        self.sees(lambda: xdotool("getactivewindow").strip(), window.id)

    def test_the_editor_gets_a_name_as_one_word(self):
        source = self.write("int\nspin(void) {}\n", "a $(touch x) %l ';.c")
        editor = self.write(f'#!/bin/sh\nprintf "%s\\n" "$@" > {self.folder}/part && mv {self.folder}/part {self.folder}/arguments\n', "editor")
        editor.chmod(0o700)
        settings = pathlib.Path(os.environ["XDG_CONFIG_HOME"], "glib-2.0/settings/keyfile")
        settings.parent.mkdir(parents=True)
        settings.write_text(f"[org/emberline/Emberline]\neditor-command='{editor} --goto %f:%l'\n")
        window = self.open(self.write(f"a 1 1.0: 1 cycles:\n\t1 spin (/gone/app)\n  {source}:2\n\n"))
        self.shows_line("spin(void) {}")
        window.press("ctrl+3", "e")
        until((self.folder / "arguments").exists)
        self.assertEqual((self.folder / "arguments").read_text(), f"--goto\n{source}:2\n")

    def test_the_hot_lines_of_a_file_follow_the_filter(self):
        window = self.open(BUSY_SAMPLE)
        self.shows("Bookshop.java:39")
        window.press("ctrl+3", "n")
        until(lambda: "Bookshop.java:39" not in window.labels())
        window.press("p")
        self.shows("Bookshop.java:39")
        window.press("ctrl+2", "d")
        until(lambda: "Bookshop.java:39" not in window.labels() and list(descend(window.root, "text", "Source text")))
