"""What lies around a capture: pipes and permissions."""
import os
import signal
import subprocess
import threading

from support import fixtures
from support.case import PROGRAM, SAMPLE, Case


class Files(Case):
    def test_a_named_pipe(self):
        os.mkfifo(pipe := self.folder / "pipe")
        for path in SAMPLE, fixtures.FOLDER / "chains.perf":
            writer = threading.Thread(target=pipe.write_bytes, args=[path.read_bytes()])
            writer.start()
            self.assertEqual(self.ask("top", pipe), self.ask("top", path))
            writer.join()

    def test_devices_and_links(self):
        for name, target, cause in ("zero", "/dev/zero", "zeros"), ("null", "/dev/null", "empty"), ("loop", "loop", "symbolic links"):
            (self.folder / name).symlink_to(target)
            self.assertIn(cause, self.refusal(self.folder / name))

    def test_a_pipe_in_a_folder_of_chunks_is_passed_over(self):
        self.write(SAMPLE.read_bytes(), "chunks/1.jfr")
        os.mkfifo(self.folder / "chunks/2.jfr")
        self.assertEqual(self.totals(self.folder / "chunks")["cpu"], 629)

    def test_unreadable(self):
        path = self.write("a;b 1\n")
        path.chmod(0)
        as_anybody = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.geteuid() == 0)
        done = subprocess.run([*as_anybody, PROGRAM, "top", path], capture_output=True, env={**os.environ, "LC_ALL": "C"})
        self.assertEqual((done.returncode, done.stderr.decode()), (1, f"emberline: {path}: Permission denied\n"))

    def test_the_output_pipe_closes(self):
        reader, writer = os.pipe()
        os.close(reader)
        done = [subprocess.run([PROGRAM, "tree", SAMPLE, "--limit=0"], stdout=writer, stderr=subprocess.PIPE, restore_signals=default) for default in (True, False)]
        os.close(writer)
        self.assertEqual((done[0].returncode, done[0].stderr), (-signal.SIGPIPE, b""))
        self.assertEqual(done[1].returncode, 1)
        self.assertIn(b"could not be written", done[1].stderr)
