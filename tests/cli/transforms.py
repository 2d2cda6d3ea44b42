"""Pairs of transforms whose order or combination matters."""
from support.case import Case

INLINED_STACKS = "main_[j];scan_[i];peek_[i] 5\nmain_[j];scan_[i];read_[j] 3\nmain_[j];scan_[j] 2\n"


class TransformPairTest(Case):
    def test_an_inlined_focused_method_stays_the_root(self) -> None:
        self.assertEqual(self.stacks(INLINED_STACKS, "--focus=scan", "--fold-inlined"), {"scan": 7, "scan;read": 3})

    def test_an_inlined_frame_without_a_caller_keeps_its_cost(self) -> None:
        self.assertEqual(self.stacks(INLINED_STACKS, "--merge=main", "--fold-inlined"), {"scan": 7, "scan;read": 3})

    def test_hiding_the_package_of_the_focused_method_keeps_the_root(self) -> None:
        capture = "app.Main.run_[j];lib.List.sort_[j];lib.List.swap_[j] 4\napp.Main.run_[j];lib.List.sort_[j];app.Item.compare_[j] 6\n"
        expected = {"lib.List.sort": 4, "lib.List.sort;app.Item.compare": 6}
        self.assertEqual(self.stacks(capture, "--focus=lib.List.sort", "--hide-package=lib"), expected)

    def test_folding_recursion_and_inlined_code_commute(self) -> None:
        capture = "main_[j];walk_[j];walk_[i] 4\nmain_[j];walk_[i];walk_[i] 1\n"
        for options in (("--fold-recursion", "--fold-inlined"), ("--fold-inlined", "--fold-recursion")):
            self.assertEqual(self.stacks(capture, *options), {"main;walk": 4, "main": 1})
