"""The source and binary paths that a capture records can lead anywhere."""
import json
import os
import socket
import subprocess

from support import fixtures
from support.case import Case

SOURCE = "int hot (int n)\n{\n  return n * 3;\n}\n"


class RecordedPaths(Case):
    def lines(self, capture, **environment):
        return [(row["name"], row["line"], row["source"]) for row in self.ask("lines", capture, **environment)["rows"] if row["self"]]

    def compile(self, *options):
        """Returns a capture with a sample at the start of the one function."""
        subprocess.run(["cc", "-shared", "-O1", "-Wl,--build-id", *options, self.write(SOURCE, "hot.c").name, "-o", "hot.so"], cwd=self.folder, check=True)
        symbols = subprocess.run(["nm", "-D", self.folder / "hot.so"], capture_output=True, text=True, check=True).stdout
        address = next(line.split()[0] for line in symbols.splitlines() if line.endswith(" hot"))
        return f"a 1 1.0: 1 cycles:\n\t{address} hot+0x0 ({self.folder}/hot.so)\n\n"

    def test_devices_pipes_and_huge_files(self):
        os.mkfifo(self.folder / "pipe.c")
        os.truncate(self.write("", "huge.c"), 1 << 36)
        for path in self.folder / "pipe.c", self.folder / "huge.c", self.folder, "/dev/zero", "/proc/self/fd/0", "/a" * 7000:
            with self.subTest(str(path)[:50]):
                text = self.write(f"a 1 1.0: 1 cycles:\n\t1000 f+0x0 ({path})\n  {path}:3\n\n")
                self.assertEqual(self.lines(text), [("f", 3, None)])
                self.assertIn(self.run_program("disassemble", text, "f").returncode, (0, 1))

    def test_many_modules_with_deep_paths(self):
        text = "".join(f"a 1 1.0: 1 cycles:\n\t1000 f+0x0 ({'/a' * 7000}{number})\n\n" for number in range(20))
        self.assertEqual(json.loads(self.run_capped("lines", self.write(text), "--format=json").stdout)["total"], 20)

    def test_a_section_that_is_huge(self):
        capture = self.compile("-g")
        data = bytearray((self.folder / "hot.so").read_bytes())
        table, count = int.from_bytes(data[0x28:0x30], "little"), int.from_bytes(data[0x3c:0x3e], "little")
        for header in range(table, table + 64 * count, 64):
            if data[header + 4] == 2:  # SHT_SYMTAB
                data[header + 32:header + 40] = (24 << 29).to_bytes(8, "little")
        os.truncate(self.write(bytes(data), "hot.so"), 1 << 34)
        self.assertEqual(self.lines(capture), [("hot", None, None)])

    def test_split_debug_data_that_is_a_pipe(self):
        capture = self.compile("-g", "-gsplit-dwarf")
        split, = self.folder.glob("*.dwo")
        split.unlink()
        os.mkfifo(split)
        self.assertEqual(self.lines(capture), [("hot", 3, "  return n * 3;")])

    def test_shared_debug_data_that_is_a_pipe(self):
        capture = self.compile("-g", "-gdwarf-4")
        os.mkfifo(self.folder / "pipe")
        for name in "abbrev", "info":
            subprocess.run(["objcopy", f"--dump-section=.debug_{name}={name}", "hot.so"], cwd=self.folder, check=True)
        # DW_AT_comp_dir as DW_FORM_GNU_strp_alt in place of DW_FORM_strp.
        self.write((self.folder / "abbrev").read_bytes().replace(b"\x1b\x0e", b"\x1b\xa1\x3e"), "abbrev")
        self.write(b"pipe\0" + bytes(range(20)), "link")
        subprocess.run(["objcopy", "--update-section=.debug_abbrev=abbrev", "--add-section=.gnu_debugaltlink=link", "hot.so"], cwd=self.folder, check=True)
        self.assertEqual(self.lines(capture), [("hot", None, None)])

    def test_sources_made_to_waste_time(self):
        capture = self.write("1 1 \tp.A.f(A.java:2)\n")
        self.write("package " + "`" * 4_000_000 + "p;\nclass A {\n", "p/A.java")
        self.write("package " + "`" * 4_000_000 + "p;\nclass A {\n", "A.java")
        self.assertEqual(json.loads(self.run_capped("lines", capture, "--format=json").stdout)["rows"][0]["source"], "class A {")
        self.write("void f(\n" * 500_000, "f.c")
        done = self.run_capped("lines", self.write("a 1 1.0: 1 cycles:\n\t1 f(int) (/app)\n  f.c:2\n\n"), "--format=json")
        self.assertEqual(json.loads(done.stdout)["rows"][0]["source"], "void f(")

    def test_xml_loads_nothing(self):
        report = (fixtures.FOLDER / "oprofile.xml").read_text()
        os.mkfifo(self.folder / "pipe")
        laughs = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(12))
        with socket.create_server(("127.0.0.1", 0)) as server:
            for place in f"http://127.0.0.1:{server.getsockname()[1]}/a", self.folder / "pipe":
                for declaration in f'SYSTEM "{place}"', f'[<!ENTITY % p SYSTEM "{place}"> %p;]', f'[<!ENTITY e12 SYSTEM "{place}">]', f"[{laughs}]":
                    text = report.replace("<profile", f"<!DOCTYPE profile {declaration}>\n<profile", 1).replace("<setup>", "<setup>&e12;")
                    self.assertEqual(self.run_capped("top", self.write(text)).returncode, 1)
            server.setblocking(False)
            self.assertRaises(BlockingIOError, server.accept)

    def test_debuginfod_is_never_asked(self):
        with socket.create_server(("127.0.0.1", 0)) as server:
            self.assertEqual(self.lines(self.compile(), DEBUGINFOD_URLS=f"http://127.0.0.1:{server.getsockname()[1]}"), [("hot", None, None)])
            server.setblocking(False)
            self.assertRaises(BlockingIOError, server.accept)
