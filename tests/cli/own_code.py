"""Own cost, folded library runs and short names on the command line."""
import pathlib
from xml.etree import ElementTree

from support.case import SAMPLE, Case

SVG = "{http://www.w3.org/2000/svg}"
SERVER_FRAMES = ["java.lang.Thread.run", "org.apache.catalina.Valve.invoke", "org.springframework.web.Dispatcher.dispatch"]
HANDLER_FRAMES = [*SERVER_FRAMES, "com.shop.Orders.submit"]
REGEX_FRAMES = [*HANDLER_FRAMES, "com.shop.Orders.validate", "java.lang.String.matches", "java.util.regex.Pattern.compile"]
CPP_NAME = "shop::Cart<std::pair<int, long> >::total"


def format_stacks(*stacks: tuple[list[str], int]) -> str:
    return "".join(";".join(f"{name}_[j]" for name in names) + f" {weight}\n" for names, weight in stacks)


def create_service_capture(regex_weight: int = 30) -> str:
    return format_stacks((REGEX_FRAMES, regex_weight), (HANDLER_FRAMES, 50),
                         (["java.lang.Thread.run", "org.apache.tomcat.Poller.run", "sun.nio.ch.EPoll.wait"], 20))


class OwnCodeCase(Case):
    def get_own_costs(self, command: str, capture: str | pathlib.Path, *options: str) -> dict[str, int]:
        return {row["name"]: row["own"] for row in self.ask(command, capture, *options)["rows"] if row["own"]}

    def print_table(self, command: str, capture: str, *options: str) -> str:
        result = self.run_program(command, self.write(capture), *options)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout.decode()

    def export_svg(self, capture: str, *options: str) -> ElementTree.Element:
        self.print_table("export", capture, "-o", "out.svg", *options)
        return ElementTree.parse(self.folder / "out.svg").getroot()

    def export_boxes(self, capture: str, *options: str) -> dict[str, ElementTree.Element]:
        return {group.get("data-label"): group for group in self.export_svg(capture, *options).find(f"{SVG}g[@id='frames']")}


class OwnCostTest(OwnCodeCase):
    def test_library_calls_are_charged_to_the_innermost_own_frame(self) -> None:
        self.assertEqual(self.get_own_costs("lines", create_service_capture()),
                         {"com.shop.Orders.submit": 50, "com.shop.Orders.validate": 30, "[no own code]": 20})

    def test_own_costs_add_up_to_the_total_of_each_metric(self) -> None:
        for metric in self.totals(SAMPLE):
            with self.subTest(metric):
                table = self.ask("lines", SAMPLE, "--metric", metric)
                self.assertEqual(sum(row["own"] for row in table["rows"]), table["total"])
                self.assertEqual(sum(row["self"] for row in table["rows"]), table["total"])

    def test_lines_are_sorted_by_own_cost_only_on_request(self) -> None:
        capture = create_service_capture(regex_weight=60)
        self.assertEqual(self.ask("lines", capture)["rows"][0]["name"], "java.util.regex.Pattern.compile")
        self.assertEqual([row["name"] for row in self.ask("lines", capture, "--sort", "own")["rows"][:3]],
                         ["com.shop.Orders.validate", "com.shop.Orders.submit", "[no own code]"])

    def test_the_lines_of_a_method_have_no_row_for_other_stacks(self) -> None:
        self.assertEqual(self.get_own_costs("lines", create_service_capture(), "Orders.validate"), {"com.shop.Orders.validate": 30})

    def test_the_terminal_omits_own_cost_without_own_code(self) -> None:
        self.assertIn("[no own code]", self.print_table("lines", create_service_capture()))
        self.assertNotRegex(self.print_table("lines", create_service_capture(), "--library-code", "com.shop"), "Own|no own code")

    def test_top_has_own_cost_only_on_request(self) -> None:
        capture = create_service_capture()
        self.assertNotIn("own", self.ask("top", capture)["rows"][0])
        for options in (["--sort", "own"], ["--columns", "name,own"]):
            self.assertEqual(self.get_own_costs("top", capture, *options), {"com.shop.Orders.submit": 50, "com.shop.Orders.validate": 30})

    def test_the_longest_override_wins(self) -> None:
        overrides = ["--library-code", "com.shop", "--own-code", "com.shop.Orders.submit", "--own-code", "org.apache.tomcat"]
        self.assertEqual(self.get_own_costs("lines", create_service_capture(), *overrides),
                         {"com.shop.Orders.submit": 80, "org.apache.tomcat.Poller.run": 20})


class FoldTest(OwnCodeCase):
    def test_the_transform_keeps_the_first_frame_of_a_run_and_stacks_without_own_code(self) -> None:
        self.assertEqual(self.stacks(create_service_capture(), "--fold-libraries"), {
            "java.lang.Thread.run;com.shop.Orders.submit": 50,
            "java.lang.Thread.run;com.shop.Orders.submit;com.shop.Orders.validate;java.lang.String.matches": 30,
            "java.lang.Thread.run;org.apache.tomcat.Poller.run;sun.nio.ch.EPoll.wait": 20})

    def test_a_picture_is_folded_only_on_request_and_marks_folded_boxes(self) -> None:
        self.assertIn("Valve.invoke", self.export_boxes(create_service_capture()))
        boxes = self.export_boxes(create_service_capture(), "--fold-libraries")
        self.assertEqual({label for label, box in boxes.items() if box.find(f"{SVG}rect").get("class") == "folded"},
                         {"Thread.run  +2 frames in org.apache, org.springframework", "String.matches  +1 frame in java.util"})
        self.assertEqual(boxes["Orders.submit"].get("data-depth"), "2")

    def test_a_picture_keeps_a_library_call_that_has_most_of_the_cost(self) -> None:
        boxes = self.export_boxes(create_service_capture(regex_weight=500), "--fold-libraries")
        self.assertEqual(boxes["Pattern.compile"].get("data-depth"), "5")

    def test_a_picture_without_own_code_is_not_folded(self) -> None:
        self.assertEqual(list(self.export_boxes(create_service_capture(), "--fold-libraries", "--library-code", "com.shop")),
                         list(self.export_boxes(create_service_capture())))

    def test_both_sides_of_a_comparison_are_folded(self) -> None:
        baseline = self.write(format_stacks(([*SERVER_FRAMES, "com.shop.Orders.cancel"], 100)), "baseline")
        boxes = self.export_boxes(create_service_capture(), "--fold-libraries", "--baseline", str(baseline))
        self.assertEqual({label.split()[0] for label, box in boxes.items() if box.get("data-depth") == "2"},
                         {"Orders.cancel", "Orders.submit", "Poller.run"})

    def test_own_code_has_a_color_and_a_legend_entry(self) -> None:
        def get_legend(*options: str) -> set[str]:
            return {text.text for text in self.export_svg(create_service_capture(), *options).findall(f"{SVG}text")}

        def is_violet(box: ElementTree.Element) -> bool:
            red, green, blue = bytes.fromhex(box.find(f"{SVG}rect").get("fill")[1:])
            return blue > red > green

        self.assertEqual({label for label, box in self.export_boxes(create_service_capture()).items() if is_violet(box)},
                         {"Orders.submit", "Orders.validate"})
        self.assertLessEqual({"Own code", "Folded libraries", "Compiled"}, get_legend("--fold-libraries"))
        self.assertNotIn("Own code", get_legend("--color-by", "kind"))

    def test_color_by_module_and_an_unknown_coloring(self) -> None:
        self.assertIn("Colored by module", [text.text for text in self.export_svg("main 1\n", "--color-by", "module").iter(f"{SVG}text")])
        result = self.run_program("export", self.write("main 1\n"), "-o", "out.svg", "--color-by", "size")
        self.assertEqual(result.returncode, 2)
        self.assertIn("“size”", result.stderr.decode())


class ShortNameTest(OwnCodeCase):
    def test_tables_shorten_names_and_json_does_not(self) -> None:
        capture = f"main;{CPP_NAME}(int) const 3\nmain;example.com/shop/cart.(*Cart).Add 2\n"
        names = [line.split()[-1] for line in self.print_table("top", capture).splitlines()[3:]]
        self.assertEqual(names, ["shop::Cart::total", "cart.(*Cart).Add", "main"])
        self.assertEqual(self.selves(capture), {CPP_NAME: 3, "example.com/shop/cart.(*Cart).Add": 2})

    def test_a_short_name_is_accepted_as_a_method(self) -> None:
        self.assertEqual(self.stacks(f"main;{CPP_NAME} 3\nmain;other 1\n", "--focus", "Cart::total"), {CPP_NAME: 3})

    def test_svg_labels_lose_the_package_and_then_the_class(self) -> None:
        weights = {"first": 200, "second": 110, "third": 60, "fourthly": 42, "fifth": 36, "remainder": 732}
        boxes = self.export_boxes("".join(f"shop::Cart<int>::{name} {weight}\n" for name, weight in weights.items()))
        self.assertEqual([boxes[f"shop::Cart::{name}"].findtext(f"{SVG}text") for name in list(weights)[:5]],
                         ["shop::Cart::first", "Cart::second", "third", "four…", None])
        self.assertIn("shop::Cart<int>::fifth\n", boxes["shop::Cart::fifth"].findtext(f"{SVG}title"))
