"""What Source and Lines say about code that has no source, or whose source was edited."""
import unittest

from cli.mismatches import CART
from gui.case import WindowCase
from gui.desktop import descend, private_desktop, until

LAYOUT = "[Window]\nwidth=1600\nheight=1000\n[Layout]\nsampled=h0.5 v0.5 methods lines source\n"
THREAD_DUMP = """Full thread dump OpenJDK 64-Bit Server VM (17.0.15+6 mixed mode):

"main" #1 prio=5 os_prio=0 tid=0x1 nid=0x2 runnable  [0x3]
   java.lang.Thread.State: RUNNABLE
\tat shop.Scanner.poll(Native Method)
\tat vendor.Loop.run(Loop.java:155)

"""


def setUpModule() -> None:
    unittest.enterModuleContext(private_desktop())


class SourceRemarksTest(WindowCase):
    def has_choose_folder_button(self) -> bool:
        return any(button.name.startswith("Choose Folder") for button in descend(self.window.root, "push button"))

    def test_unicode_escapes_in_method_name(self) -> None:
        self.write(CART, "shop/Cart.java")
        window = self.open(self.write("shop.Cart.größe\U0001d49c:20_[j] 5\n"), state=LAYOUT)
        self.shows_line("return 1;")
        self.sees(lambda: window.selected("Lines")[-1], "return 1;")
        self.assertEqual([label for label in window.labels() if "not the file" in label], [])

    def test_generated_class(self) -> None:
        self.open(self.write("shop.Cart$$Lambda.applyAsInt_[j] 5\n"), state=LAYOUT)
        self.shows("Cart$$Lambda.applyAsInt is generated at run time, so it has no source.")
        self.assertFalse(self.has_choose_folder_button())

    def test_native_method(self) -> None:
        self.open(self.write(THREAD_DUMP), state=LAYOUT)
        self.shows("Scanner.poll is a native method, so it has no Java code or line numbers.")
        self.assertFalse(self.has_choose_folder_button())

    def test_native_method_with_declaration(self) -> None:
        self.write("package shop;\nclass Scanner {\n  native int poll();\n}\n", "shop/Scanner.java")
        self.open(self.write("shop.Scanner.poll_[j] 5\n"), state=LAYOUT)
        self.shows("Scanner.poll is a native method, so it has no Java code or line numbers.")
        self.shows_line("native int poll();")

    def test_edited_source(self) -> None:
        self.write(CART, "shop/Cart.java")
        window = self.open(self.write("shop.Cart.total:11_[j] 90\nshop.Cart.add:12_[j] 1\n"), state=LAYOUT)
        self.shows("This is not the file that was recorded: the capture has Cart.add on line 12, which is outside that method.")
        self.shows_line("sum *= 2;")
        self.sees(lambda: window.selected("Lines")[-1], "The source may differ")
        until(self.has_choose_folder_button)
