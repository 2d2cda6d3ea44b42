"""Every fixture as people save it, and in another locale."""
import gzip
import json
import subprocess

from support import fixtures
from support.case import Case

CHANGES = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "UTF-8 mark": lambda text: "\ufeff" + text,
    "UTF-16 and CRLF": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-le"),
    "UTF-16 in gzip": lambda text: gzip.compress(("\ufeff" + text).encode("utf-16-be")),
    "trailing blanks": lambda text: text.replace("\n", " \t \n"),
    "tabs as spaces": lambda text: text.expandtabs(),
    "no last newline": lambda text: text.rstrip("\n"),
    "blank lines around": lambda text: "\n\n" + text + "\n\n",
    "log above": lambda text: "me@host:~$ cat capture\nStarted with 4 workers on port 8080\nWarning:\n2 out of order events recorded.\n"
                              "Failed to open /tmp/perf-7.map, continuing without symbols\n\n" + text,
}


def read_texts():
    for path in fixtures.find():
        try:
            text = path.read_bytes().decode()
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            yield path.name, text


class Variants(Case):
    def outcome(self, capture):
        done = self.run_program("tree", self.write(capture), "--format=json", "--limit=0")
        return done.returncode, done.stdout.decode(), done.stderr.decode()

    def test_every_format_has_a_fixture(self):
        self.assertEqual({self.ask("info", path)["format"] for path in fixtures.find()}, set(fixtures.list_formats()))

    def test_text_reads_as_the_clean_file_does(self):
        for name, text in read_texts():
            clean = self.outcome(text)
            self.assertEqual(clean[0], 0, name)
            for change, apply in CHANGES.items():
                with self.subTest(name, change=change):
                    self.assertEqual(self.outcome(apply(text)), clean)

    def test_names_in_latin_1_are_mended(self):
        self.assertEqual(self.selves("a;größe 2\n".encode("latin-1")), {"gr\ufffd\ufffde": 2})

    def test_utf_16_without_a_mark(self):
        for encoding in "utf-16-le", "utf-16-be":
            self.assertEqual(self.selves("main;work 2\n".encode(encoding)), {"work": 2})

    def test_paths_that_are_not_ascii(self):
        for name in "größe 日本/-a b.txt", "caf\udce9":
            for locale in "C", "C.UTF-8":
                self.assertEqual(self.ask("top", self.write("a;größe 2\n", name), LC_ALL=locale)["rows"][0]["name"], "größe")

    def test_a_decimal_comma_changes_nothing_in_json_and_csv(self):
        subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", self.folder / "de_DE"], check=True)
        german = {"LOCPATH": str(self.folder), "LC_ALL": "de_DE"}
        self.assertIn(b"62,5", self.run_program("top", self.write("a;b 2,5\na;c 1,5\n"), **german).stdout)
        for path in fixtures.find():
            for form in "--format=json", "--format=csv":
                with self.subTest(path.name, form=form):
                    self.assertEqual(self.run_program("top", path, form, **german).stdout, self.run_program("top", path, form).stdout)
        for name in "events.jfr", "flushed.jfr":
            answers = [json.loads(self.run_program("info", fixtures.FOLDER / name, "--format=json", **locale).stdout) for locale in (german, {})]
            self.assertEqual(*answers)
