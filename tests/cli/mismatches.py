"""Source files that were edited after the recording, and unedited ones that only look so."""
import hashlib
import os
import pathlib
import platform
import re
import subprocess
import tarfile
import time
import unittest
import zipfile

from cli.programs import SPIN, build, record
from support.case import Case

CART = """package shop;
class Cart extends Base<String> {
  /*
   * A comment with a brace {
   */
  long total(long[] prices)
      throws Exception {
    long sum = add(prices);
    sum += tax(sum,
               "}");
    sum *= 2;
    return sum;
  }
  long add(long[] prices) {
    long sum = 0;
    for (long price : prices) sum += price;
    return sum;
  }
  long gr\\u00f6\\u00dfe\\ud835\\udc9c() {
    return 1;
  }
}
"""
PRICES = '''import math
class Cart:
    @staticmethod
    def price(items):
        """Has a line
at the margin."""
        total = sum(
0 for item in items)
        total = rounded(total)
        return total
def rounded(value):
    value += 1
    return value
'''


class MismatchCase(Case):
    def get_mismatches(self, capture: pathlib.Path | str, *options: str) -> dict[str, str | None]:
        rows = self.ask("lines", capture, *options)["rows"]
        return {f"{row['name']}:{row['line']}": row["mismatch"] for row in rows if row["source"] is not None or row["mismatch"]}


class RecordedLinesTest(MismatchCase):
    def check_java(self, stack: str, source: str = CART) -> str | None:
        """Return the mismatch of the root frame of `stack`, whose frames are methods of shop.Cart."""
        self.write(source, "shop/Cart.java")
        frames = [f"shop.Cart.{frame}" for frame in stack.split(";")]
        return self.get_mismatches(";".join(f"{frame}_[j]" for frame in frames) + " 5\n")[frames[0]]

    def test_unedited_java(self) -> None:
        for stack in ("total:8;add:16", "total:10;tax:1", "total:13", "lambda$total$0:11", "add:2", "inherited:2", "größe\U0001d49c:20", "<init>:2"):
            with self.subTest(stack):
                self.assertIsNone(self.check_java(stack))

    def test_line_in_block_comment(self) -> None:
        self.assertIn("line 4, which holds no code", self.check_java("<init>:4"))

    def test_line_outside_method(self) -> None:
        self.assertIn("Cart.add on line 11, which is outside", self.check_java("add:11"))

    def test_moved_call(self) -> None:
        edited = CART.replace("    long sum = add", "    check(prices);\n    long sum = add")
        self.assertIn("calls Cart.add from line 8", self.check_java("total:8;add:17", edited))

    def test_confirmed_call_outweighs_misattributed_call(self) -> None:
        self.write(CART, "shop/Cart.java")
        capture = "shop.Cart.total:8_[j];shop.Tax.tax:3_[j] 1\nshop.Cart.total:9_[j];shop.Tax.tax:3_[j] 90\n"
        self.assertEqual(self.get_mismatches(capture), {"shop.Cart.total:8": None, "shop.Cart.total:9": None})

    def test_evidence_applies_to_whole_file_under_any_filter(self) -> None:
        self.write(CART, "shop/Cart.java")
        capture = "shop.Cart.total:11_[j] 90\nshop.Cart.add:12_[j] 1\n"
        self.assertIn("Cart.add on line 12", self.get_mismatches(capture, "--focus", "shop.Cart.total")["shop.Cart.total:11"])

    def test_thread_dump_of_another_jdk(self) -> None:
        self.write('JAVA_VERSION="98.0.1"\n', "jdk/release")
        (self.folder / "jdk/lib").mkdir()
        with zipfile.ZipFile(self.folder / "jdk/lib/src.zip", "w") as archive:
            archive.writestr("java.base/java/util/Cart.java", CART.replace("shop", "java.util"))
        dump = ('Full thread dump OpenJDK 64-Bit Server VM (99.0.2+6 mixed mode):\n\n"main" #1 prio=5 tid=0x1 nid=0x2 runnable\n'
                "   java.lang.Thread.State: RUNNABLE\n\tat java.util.Cart.total(Cart.java:11)\n")
        row = self.ask("lines", dump, JAVA_HOME=str(self.folder / "jdk"))["rows"][0]
        self.assertIn("source of JDK 98.0.1, and the capture is from JDK 99.0.2", row["mismatch"])

    def test_python(self) -> None:
        capture = "<module> (app/prices.py:2);Cart (app/prices.py:3) 1\nprice (app/prices.py:9);rounded (app/prices.py:12) 5\nprice (app/prices.py:8) 1\n"
        self.write(PRICES, "app/prices.py")
        self.assertEqual(list(self.get_mismatches(capture).values()), [None] * 5)
        self.write("import os\nimport sys\n" + PRICES, "app/prices.py")
        self.assertIn("outside that method", self.get_mismatches(capture)["rounded:12"])

    def test_same_function_in_two_files(self) -> None:
        self.write("def load():\n    orders()\n", "src/orders/io.py")
        self.write("def load():\n    users()\n", "src/users/io.py")
        rows = self.ask("lines", "main;load (orders/io.py:2) 7\nmain;load (/build/users/io.py:2) 3\n")["rows"]
        self.assertEqual([(row["source"].strip(), row["mismatch"]) for row in rows if row["line"]], [("orders()", None), ("users()", None)])

    def test_library_file_does_not_match_by_name_alone(self) -> None:
        self.write("def other():\n    pass\n", "app/utils.py")
        self.assertEqual(self.get_mismatches("main;get (/venv/site-packages/web/utils.py:2) 5\n"), {})


@unittest.skipUnless(platform.machine() == "x86_64", "the program is for x86-64")
class DebugDataTest(MismatchCase):
    def check_edit(self, capture: pathlib.Path, source: str, age_seconds: int = -60) -> str | None:
        path = self.write(source, "src/spin.c")
        os.utime(path, (time.time() - age_seconds,) * 2)
        return self.get_mismatches(capture)["spin:4"]

    def test_gcc(self) -> None:
        capture = self.write(record(build(self.folder)))
        self.assertIsNone(self.check_edit(capture, SPIN))
        self.assertIsNone(self.check_edit(capture, SPIN.replace("\n", "\r\n") + "int appended;\n"))
        self.assertIn("holds no code", self.check_edit(capture, SPIN.replace("  return x;", "  /* return x; */"), age_seconds=3600))
        self.assertIn("no longer declared", self.check_edit(capture, "long first;\n" + SPIN, age_seconds=3600))
        edited = SPIN.replace(SPIN.splitlines()[3], "  for (long i = 0; i < n; i++) x++;")
        self.assertIn("line 4 has no token", self.check_edit(capture, edited))

    def test_checksum(self) -> None:
        """GCC writes no checksum, so it is added to the assembly. The GNU assembler can reverse the byte order that Clang writes."""
        program = build(self.folder)
        assembly = subprocess.check_output(["gcc", "-O1", "-gdwarf-5", "-S", "-o", "-", "src/spin.c"], cwd=self.folder, text=True)
        digest = hashlib.md5(SPIN.encode()).digest()
        for checksum in (digest.hex(), digest[::-1].hex()):
            self.write(re.sub(r'(?m)^\t\.file \d+ .*"src/spin.c"$', rf"\g<0> md5 0x{checksum}", assembly), "spin.s")
            subprocess.run(["gcc", "-Wa,--gdwarf-5", "-o", program, "spin.s"], cwd=self.folder, check=True)
            capture = self.write(record(program))
            self.assertIsNone(self.check_edit(capture, SPIN))
            self.assertIsNone(self.check_edit(capture, SPIN.replace("\n", "\r\n")))
            self.assertIn("MD5", self.check_edit(capture, SPIN.replace("UL + 1", "UL + 3"), age_seconds=3600))


class SearchScaleTest(Case):
    """Each of these inputs exceeds the CPU limit of run_capped if the search is quadratic."""

    def count_sources(self, capture: str, *options: str) -> int:
        result = self.run_capped("lines", self.write(capture), "--limit=0", *options)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout.count(b"work();")

    def test_classes_without_source(self) -> None:
        with zipfile.ZipFile(self.folder / "src.zip", "w") as archive:
            for index in range(900):
                archive.writestr(f"shop/Type{index}.java", f"package shop;\nclass Second{index} {{ void run() {{ work(); }} }}\n")
        capture = "".join(f"shop.Second{index}.run:2_[j] 1\n" for index in range(10000))
        self.assertEqual(self.count_sources(capture, "--source-root", "src.zip"), 900)

    def test_tar_with_equal_file_names(self) -> None:
        source = self.write("def run():\n    work();\n", "source")
        with tarfile.open(self.folder / "src.tar.gz", "w:gz") as archive:
            for index in range(3000):
                archive.add(source, f"top/package{index}/__init__.py")
        capture = "".join(f"main;run (package{index}/__init__.py:2) 1\n" for index in range(3000))
        self.assertEqual(self.count_sources(capture, "--source-root", "src.tar.gz"), 3000)
