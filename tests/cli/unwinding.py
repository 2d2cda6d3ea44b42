"""Unwinding of made-up stack copies, with call frame information that the tests write in assembly."""
import platform
import struct
import subprocess
import unittest
from collections.abc import Sequence

from cli.recordings import LOAD_ADDRESS, map_program, read_symbol_addresses
from support.case import Case
from support.perf_recording import DEFAULT_FIELDS, FEATURE_ARCHITECTURE, Event, Field, Recording

STACK_ADDRESS = 0x7000_0000
EM_AARCH64 = 183
# perf's register numbers.
BP, SP, IP = 6, 7, 8
ARM_LR, ARM_SP, ARM_PC = 30, 31, 32


def define_function(name: str, *directives: str, start: str | None = ".cfi_startproc") -> str:
    """The function has 16 bytes, and `directives` hold for all but the first. With no `start`, it has no call frame information."""
    lines = [start, "nop", *directives, ".fill 15, 1, 0x90", ".cfi_endproc"] if start else [".fill 16, 1, 0x90"]
    return "\n".join([f".type {name}, @function", f"{name}:", *lines, f".size {name}, 16", ""])


X86_64_SOURCE = "".join([
    define_function("root", ".cfi_undefined rip"),
    define_function("plain", ".cfi_def_cfa_offset 24"),
    define_function("saves_registers", ".cfi_def_cfa_offset 24", ".cfi_offset rbp, -16", ".cfi_offset rbx, -24"),
    define_function("epilogue", ".cfi_offset rbp, -16"),
    define_function("uses_rbp", ".cfi_def_cfa rbp, 16", ".cfi_offset rbp, -16"),
    define_function("uses_rbx", ".cfi_def_cfa rbx, 8"),
    define_function("no_tables", start=None),
    # The linker's rule for a PLT: CFA = rsp + 8 + (((rip & 15) >= 11) << 3).
    define_function("stub", ".cfi_escape 0x0f, 11, 0x77, 8, 0x80, 0, 0x3f, 0x1a, 0x3b, 0x2a, 0x33, 0x24, 0x22"),
    # CFA = *(rsp + 8), and the interrupted rip is at rsp + 0.
    define_function("trampoline", ".cfi_signal_frame", ".cfi_escape 0x0f, 3, 0x77, 8, 0x06", ".cfi_escape 0x10, 16, 2, 0x77, 0"),
    define_function("interrupted"),
    define_function("stationary", ".cfi_def_cfa_offset 0", ".cfi_offset rip, 0"),
])
AARCH64_START = ".cfi_startproc simple\n.cfi_return_column 30\n.cfi_def_cfa 31, 0"
AARCH64_SOURCE = "".join([
    define_function("root", ".cfi_undefined 30", start=AARCH64_START),
    define_function("leaf", start=AARCH64_START),
    # 0x2d is DW_CFA_AARCH64_negate_ra_state.
    define_function("signs_return_address", ".cfi_escape 0x2d", ".cfi_def_cfa_offset 32", ".cfi_offset 29, -32", ".cfi_offset 30, -24", start=AARCH64_START),
    define_function("uses_x29", ".cfi_def_cfa 29, 16", ".cfi_offset 29, -16", ".cfi_offset 30, -8", start=AARCH64_START),
])


@unittest.skipUnless(platform.machine() == "x86_64", "the assembler is for x86-64")
class UnwindingCase(Case):
    architecture = "x86_64"
    register_mask = 0xff0fff

    def assemble_library(self, source: str, *flags: str) -> None:
        self.library = self.folder / "library.so"
        subprocess.run(["gcc", "-shared", "-nostdlib", "-Wl,--build-id", *flags, "-o", self.library, self.write(source, "library.s")], check=True)
        self.addresses = read_symbol_addresses(self.library)

    def get_address(self, function: str, offset: int = 8) -> int:
        return LOAD_ADDRESS + self.addresses[function] + offset

    def unwind_stack(self, registers: dict[int, int], words: Sequence[int]) -> str:
        """Returns the names of the stack's functions, root first."""
        recording = Recording(Event(fields=DEFAULT_FIELDS | Field.REGS_USER | Field.STACK_USER, register_mask=self.register_mask))
        recording.features[FEATURE_ARCHITECTURE] = recording.pack_string(self.architecture)
        map_program(recording, self.library)
        recording.add_sample([], ip=registers.get(ARM_PC) or registers[IP], stack=struct.pack(f"<{len(words)}Q", *words),
                             registers=[registers.get(bit, 0) for bit in range(64) if self.register_mask >> bit & 1])
        (stack,) = self.stacks(self.write(recording.encode_file()))
        return stack


class X86Unwinding(UnwindingCase):
    def setUp(self) -> None:
        super().setUp()
        self.assemble_library(X86_64_SOURCE)

    def unwind_from(self, address: int, words: Sequence[int], frame_pointer: int = 0) -> str:
        return self.unwind_stack({IP: address, SP: STACK_ADDRESS, BP: frame_pointer}, words)

    def test_stack_ends_at_an_undefined_return_address(self) -> None:
        plain, root = self.get_address("plain"), self.get_address("root")
        self.assertEqual(self.unwind_from(plain, [1, 2, plain, 3, 4, root, plain, plain]), "root;plain;plain")

    def test_return_address_after_the_last_instruction_is_in_the_caller(self) -> None:
        self.assertEqual(self.unwind_from(self.get_address("plain"), [0, 0, self.get_address("root", 16), 0]), "root;plain")

    def test_short_copy_keeps_its_frames_under_truncated(self) -> None:
        plain = self.get_address("plain")
        self.assertEqual(self.unwind_from(plain, [0, 0, plain, 0, 0]), "[truncated];plain;plain")

    def test_saved_registers_give_the_frames_of_callers(self) -> None:
        words = [STACK_ADDRESS + 32, STACK_ADDRESS + 48, self.get_address("uses_rbx"), 0, self.get_address("uses_rbp"), 0, 0, self.get_address("root")]
        self.assertEqual(self.unwind_from(self.get_address("saves_registers"), words), "root;uses_rbp;uses_rbx;saves_registers")

    def test_register_restored_in_an_epilogue_keeps_its_value(self) -> None:
        words = [self.get_address("uses_rbp"), 0, 0, self.get_address("root")]
        self.assertEqual(self.unwind_from(self.get_address("epilogue"), words, STACK_ADDRESS + 16), "root;uses_rbp;epilogue")

    def test_code_without_tables_is_unwound_by_its_frame_pointer(self) -> None:
        words = [0, 0, self.get_address("plain"), 0, 0, self.get_address("root")]
        self.assertEqual(self.unwind_from(self.get_address("no_tables"), words, STACK_ADDRESS + 8), "root;plain;no_tables")
        self.assertEqual(self.unwind_from(self.get_address("no_tables"), words, 12345), "no_tables")

    def test_expression_depends_on_the_instruction_pointer(self) -> None:
        root = self.get_address("root")
        self.assertEqual(self.unwind_from(self.get_address("stub", 6), [root, 0]), "root;stub")
        self.assertEqual(self.unwind_from(self.get_address("stub", 11), [0, root]), "root;stub")

    def test_plt_without_tables(self) -> None:
        self.assemble_library(X86_64_SOURCE + '.section .iplt, "ax"\n' + define_function("bare_stub", start=None))
        self.assertEqual(self.unwind_from(self.get_address("bare_stub", 0), [self.get_address("root")]), "root;bare_stub")

    def test_address_after_a_signal_frame_is_exact(self) -> None:
        words = [0, 0, self.get_address("trampoline"), self.get_address("interrupted", 0), STACK_ADDRESS + 48, 0, self.get_address("root")]
        self.assertEqual(self.unwind_from(self.get_address("plain"), words), "root;interrupted;trampoline;plain")

    def test_stack_ends_if_the_stack_pointer_does_not_grow(self) -> None:
        stationary = self.get_address("stationary")
        self.assertEqual(self.unwind_from(stationary, [stationary]), "stationary;stationary")

    def test_debug_frame_is_used_without_eh_frame(self) -> None:
        self.assemble_library(".cfi_sections .debug_frame\n" + X86_64_SOURCE, "-g")
        self.assertEqual(self.unwind_from(self.get_address("plain"), [0, 0, self.get_address("root")]), "root;plain")


class AArch64Unwinding(UnwindingCase):
    architecture = "aarch64"
    register_mask = 2**33 - 1

    def setUp(self) -> None:
        super().setUp()
        self.assemble_library(AARCH64_SOURCE)
        image = self.library.read_bytes()
        self.library.write_bytes(image[:18] + struct.pack("<H", EM_AARCH64) + image[20:])

    def test_link_register_and_signed_return_address(self) -> None:
        registers = {ARM_PC: self.get_address("leaf"), ARM_LR: self.get_address("signs_return_address"), ARM_SP: STACK_ADDRESS}
        words = [STACK_ADDRESS + 48, 0x2a << 48 | self.get_address("uses_x29"), 0, 0, 0, 0, 0, self.get_address("root")]
        self.assertEqual(self.unwind_stack(registers, words), "root;uses_x29;signs_return_address;leaf")

    def test_link_register_is_used_once(self) -> None:
        leaf = self.get_address("leaf")
        self.assertEqual(self.unwind_stack({ARM_PC: leaf, ARM_LR: leaf, ARM_SP: STACK_ADDRESS}, [0]), "leaf;leaf")

    def test_link_register_completes_a_frame_pointer_chain(self) -> None:
        recording = Recording(Event(fields=DEFAULT_FIELDS | Field.REGS_USER, register_mask=1 << ARM_LR))
        map_program(recording, self.library)
        root, caller = self.get_address("root"), self.get_address("uses_x29")
        recording.add_sample([self.get_address("leaf"), root], registers=[caller])
        recording.add_sample([self.get_address("leaf"), caller, root], period=2, registers=[caller])
        # This function has saved its return address, so the register is stale.
        recording.add_sample([caller, root], period=4, registers=[self.get_address("leaf")])
        self.assertEqual(self.stacks(self.write(recording.encode_file())), {"root;uses_x29;leaf": 3, "root;uses_x29": 4})
