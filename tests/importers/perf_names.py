"""Function identity and scopes of V8, Rust and C++ symbols."""
from importers.perf import chain
from support.case import Case


class V8Tiers(Case):
    def assert_one_function(self, symbols, expected_name):
        perf_text = "".join(chain(f"{symbol}+0x4 (/tmp/perf-9.map)") for symbol in symbols)
        self.assertEqual(self.selves(perf_text), {expected_name: len(symbols)})
        for suffix in "", "_[j]":
            rows = self.ask("top", "".join(f"node;{symbol}{suffix} 1\n" for symbol in symbols))["rows"]
            self.assertEqual([(row["name"], row["self"]) for row in rows if row["self"]], [(expected_name, len(symbols))])

    def test_tier_marks_are_removed(self):
        marks = ["~", "^", "+", "*", "o+", "o*", "+'", "*'", "o*'"]
        for name in "open", "get total", "*star", "":
            with self.subTest(name):
                self.assert_one_function([f"JS:{mark}{name} /a.js:2:15" for mark in marks], f"JS:{name} /a.js:2:15")

    def test_tags_of_one_function_are_merged(self):
        self.assert_one_function([f"{tag}open /a.js:2" for tag in ("InterpretedFunction:", "Function:^", "LazyCompile:*")], "JS:open /a.js:2")
        self.assert_one_function([f"{tag} file:///a.mjs:1:1" for tag in ("Script:~", "Eval:~", "JS:o*")], "JS: file:///a.mjs:1:1")

    def test_webassembly_tiers_are_merged(self):
        self.assert_one_function(["JS:fib-0-liftoff", "JS:fib-0-turbofan"], "JS:fib-0")

    def test_other_symbols_are_unchanged(self):
        for symbol in "RegExp:*a", "Function::operator new", "Builtin:ArrayMap":
            self.assert_one_function([symbol], symbol)


class Scopes(Case):
    def assert_classes(self, expected_classes):
        for symbol, expected_class in expected_classes.items():
            with self.subTest(symbol):
                self.assertEqual(self.groups(chain(f"{symbol}+0x4 (/app)"), "class"), {expected_class: 1})

    def test_rust_generic_arguments_and_closures_are_not_scopes(self):
        self.assert_classes({
            "_RINvNtCs1234_3app5store6digestmEB4_": "app::store",
            "app::store::digest::<[u8; 32]>": "app::store",
            "app::store::digest::<'<'>::{closure#0}": "app::store",
            "app::store::digest::{{closure}}::h0123456789abcdef": "app::store",
            "<app::Table<u32>>::fold::<app::Row>": "<app::Table<u32>>",
            "<fn(u8) -> u8 as app::Digest>::update": "<fn(u8) -> u8 as app::Digest>",
            "core::ptr::drop_in_place<fn() .> app::Row>": "core::ptr",
            "alloc::vec::Vec::<T>::push": "alloc::vec::Vec::<T>",
            "core::slice::<impl [T]>::sort": "core::slice::<impl [T]>",
            "app::operators::operator::add": "app::operators::operator",
        })

    def test_cpp_operators_and_template_arguments(self):
        self.assert_classes({
            "ns::M::operator< <ns::A>": "ns::M",
            "ns::M::operator<<": "ns::M",
            "ns::M::operator->": "ns::M",
            "ns::M::operator std::string": "ns::M",
            "ns::M::operator>(int)::{lambda()#1}::operator()": "ns::M::operator>(int)::{lambda()#1}",
            "std::Handler<int (), ns::M::operator()()::{lambda()#1}>::invoke": "std::Handler<int (), ns::M::operator()()::{lambda()#1}>",
            "ns::G<(1)<(3)>::get": "ns::G<(1)<(3)>",
            "ns::G<((1)>(3))>::get": "ns::G<((1)>(3))>",
        })
