"""Finding source with no option given."""
import io
import shutil
import tarfile
import zipfile

from support.case import ROOT, SAMPLE, Case


def java(package, name, line="hot();"):
    return f"/* package wrong; */\npackage {package};\nclass {name} {{\n  void run() {{\n    {line}\n  }}\n}}\n"


class SourcesTest(Case):
    def archive(self, name, members):
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as jar:
            for member, text in {"META-INF/MANIFEST.MF": "x", **members}.items():
                jar.writestr(member, text)
        return self.write(packed.getvalue(), name)

    def hottest(self, capture, *options):
        return self.ask("lines", capture, *options, HOME=str(self.folder / "home"), JAVA_HOME=str(self.folder / "jdk"), GSETTINGS_BACKEND="memory",
                        GRADLE_USER_HOME=str(self.folder / "home/.gradle"))["rows"][0]

    def find(self, method, *options, line=5, at="app/target/capture"):
        return self.hottest(self.write(f"main;{method}:{line}_[j] 5\n", at), *options)

    def text(self, method, *options, **more):
        return (self.find(method, *options, **more)["source"] or "").strip()

    def test_a_jfr_in_a_maven_project(self):
        self.write("<project/>", "shop/pom.xml")
        self.write((ROOT / "tests/samples/Bookshop.java").read_text(), "shop/src/main/java/Bookshop.java")
        row = self.hottest(self.write(SAMPLE.read_bytes(), "shop/target/jfr/run.jfr"))
        self.assertEqual((row["source"].strip(), row["mismatch"]), ("int same = a[i] == b[j] ? corner : corner + 1;", None))

    def test_another_module_and_never_the_wrong_package(self):
        self.write("", "settings.gradle")
        self.write("", "all/settings.gradle")
        self.write("", "all/app/build.gradle")
        self.write(java("com.other", "Util", "wrong();"), "all/app/src/main/java/com/shop/Util.java")
        self.write(java("com.shopping", "Util", "wrong();"), "all/app/build/Util.java")
        self.assertEqual(self.text("com.shop.Util.run", at="all/app/build/capture"), "")
        self.write(java("com.shop", "Util"), "all/libs/core/src/main/java/com/shop/Util.java")
        for method in ("Util.run", "Util$Inner$1.run", "Util.lambda$run$0"):
            self.assertEqual(self.text("com.shop." + method, at="all/app/build/capture"), "hot();")

    def test_secondary_classes_kotlin_and_scala(self):
        self.write("", "app/.git/HEAD")
        self.write(java("com.shop", "Helper"), "app/src/main/java/com/shop/Main.java")
        self.write("package com.shop.cart\n\n\nfun total() {\n  sum()\n}\ndata class Item(val n: Int)\n", "app/src/main/kotlin/cart/Prices.kt")
        self.write("package com\npackage shop\n\nobject Till {\n  def run = ring()\n}\n", "app/src/main/scala/com/shop/all.scala")
        self.assertEqual([self.text("com.shop." + method) for method in ("Helper.run", "cart.PricesKt.total", "cart.Item.n", "Till$.run", "Absent.run")],
                         ["hot();", "sum()", "sum()", "def run = ring()", ""])

    def test_a_source_jar_in_the_project(self):
        self.write("", "app/pom.xml")
        jar = self.archive("app/lib/json-2-sources.jar", {"org/json/Reader.java": java("org.json", "Reader")})
        row = self.find("org.json.Reader.run")
        self.assertEqual((row["source"].strip(), row["file"]), ("hot();", f"{jar}!/org/json/Reader.java"))

    def test_the_maven_and_gradle_caches(self):
        for version in ("1.9", "1.10"):
            self.archive(f"home/.m2/repository/com/acme/tools/{version}/tools-{version}-sources.jar", {"net/odd/Saw.java": java("net.odd", "Saw", f"v{version}")})
        self.archive("home/.gradle/caches/modules-2/files-2.1/io.web/web/3.0/ab12/web-3.0-sources.jar", {"io/web/Get.java": java("io.web", "Get")})
        self.assertEqual(self.text("io.web.Get.run"), "hot();")
        self.assertEqual(self.text("net.odd.Saw.run"), "v1.10")
        self.assertIn("Other versions", self.find("net.odd.Saw.run")["mismatch"])
        self.write("<version>1.9</version>", "app/pom.xml")
        self.assertEqual((self.text("net.odd.Saw.run"), self.find("net.odd.Saw.run")["mismatch"]), ("v1.9", None))

    def test_a_jdk_class(self):
        self.write('JAVA_VERSION="99.0.1"\n', "jdk/release")
        self.archive("jdk/lib/src.zip", {"java.base/java/util/Bag.java": java("java.util", "Bag"), "java.awt/java/awt/Bag.java": java("java.awt", "Bag", "wrong();")})
        self.assertEqual(self.text("java.util.Bag.run"), "hot();")

    def test_another_jdk_is_named(self):
        rows = self.ask("lines", SAMPLE)["rows"]
        name = next(row["name"] for row in rows if row["name"].startswith("java.lang.String.") and row["line"])
        version = self.run_program("info", SAMPLE).stdout.decode().split("JRE (")[1].split("+")[0].split(")")[0].split("-")[0]
        self.archive("jdk/lib/src.zip", {"java.base/java/lang/String.java": f"package java.lang;\nclass String {{ {name.split('.')[-1]}\n" + "code();\n" * 9000})
        self.write(f'JAVA_VERSION="{version}"\n', "jdk/release")
        self.assertEqual([self.hottest(SAMPLE, name)[key] for key in ("source", "mismatch")], ["code();", None])
        shutil.move(self.folder / "jdk/release", self.folder / "release")
        self.write(f'JAVA_VERSION="{version}.7"\n', "jdk/release")
        row = self.hottest(SAMPLE, name)
        if row["source"] == "code();":
            self.assertIn(f"source of JDK {version}.7, and the capture is from JDK {version},", row["mismatch"])
        else:
            self.assertIsNone(row["mismatch"], "only the very version that ran may be preferred")

    def test_roots_that_the_user_adds(self):
        self.write(java("com.shop", "Cart"), "far/x/y/com/shop/Cart.java")
        with tarfile.open(self.folder / "far.tar.gz", "w:gz") as packed:
            packed.add(self.folder / "far", "far")
        self.assertEqual([self.text("com.shop.Cart.run", *options) for options in ((), ("--source-root", "far"), ("--source-root", "far.tar.gz"))], ["", "hot();", "hot();"])

    def test_a_build_servers_path_matches_by_its_longest_tail(self):
        self.write("", "app/Makefile")
        for path in ("util.c", "disk/util.c", "vendor/lib/net/util.c", "malloc.c"):
            self.write(f"{path}\n", "app/" + path)
        capture = self.write("a 1 1.0: 2 cycles:\n\t1 send (/ci/app)\n  /ci/42/lib/net/util.c:1\n\na 1 1.0: 1 cycles:\n\t1 malloc (/usr/lib/libc.so.6)\n  malloc.c:1\n\n", "app/out/capture")
        self.assertEqual([row["source"] for row in self.ask("lines", capture)["rows"] if row["total"]], ["vendor/lib/net/util.c", None])

    def test_a_file_that_does_not_match(self):
        self.write(java("com.shop", "Cart", "// gone"), "app/target/com/shop/Cart.java")
        self.assertIn("it has 7 lines, and the capture has line 50", self.find("com.shop.Cart.run", line=50)["mismatch"])
        self.assertIn("no method Cart.walk", self.find("com.shop.Cart.walk", line=4)["mismatch"])
        self.assertIn("line 5, which holds no code", self.find("com.shop.Cart.run")["mismatch"])
        self.assertIsNone(self.find("com.shop.Cart.run", line=4)["mismatch"])
