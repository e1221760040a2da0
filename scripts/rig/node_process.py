"""Runs gridway_node as a real process, for the demo, the tests and the benchmarks."""

import os
import resource
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def program(name: str) -> Path:
    """One of the built programs; `build_node` in scripts/common.sh says where they are."""
    return Path(os.environ.get("GRIDWAY_BIN", ROOT / "target" / "release")) / name


class NodeProcess:
    """The node in a namespace, into which its TF, clock and diagnostics are remapped too."""

    def __init__(
        self,
        namespace: str,
        *arguments: str | Path,
        max_bytes: int | None = None,
        host: Sequence[str] = (),
        **params: object,
    ) -> None:
        """`host` is a command that runs it elsewhere, such as in another network namespace."""
        command: list[str | Path] = [
            *host,
            program("gridway_node"),
            "--ros-args",
            "-r",
            f"__ns:={namespace}",
            *arguments,
        ]
        for topic in ("tf", "tf_static", "clock", "diagnostics"):
            command += ["-r", f"/{topic}:={topic}"]
        for name, value in params.items():
            command += ["-p", f"{name}:={value}"]
        self._folder = tempfile.TemporaryDirectory(prefix="gridway-")
        self._log = Path(self._folder.name, "output")
        with self._log.open("w") as log:
            environment = {**os.environ, "ROS_LOG_DIR": self._folder.name}
            self.process = subprocess.Popen(command, stdout=log, stderr=log, env=environment)
        if max_bytes:
            resource.prlimit(self.process.pid, resource.RLIMIT_DATA, (max_bytes, max_bytes))

    def __enter__(self) -> "NodeProcess":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._folder.cleanup()

    @property
    def log(self) -> str:
        return self._log.read_text(errors="replace")

    @property
    def is_alive(self) -> bool:
        return self.process.poll() is None

    def resident_mb(self) -> float:
        """Memory of its own: neither the libraries nor DDS's shared segments."""
        status = dict(line.split(":", 1) for line in self._proc("status"))
        return int(status["RssAnon"].split()[0]) / 1024

    def cpu_seconds(self) -> float:
        user, system = self._proc("stat")[0].rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def stop(self, how: signal.Signals = signal.SIGINT) -> int:
        """Returns the exit status."""
        self.process.send_signal(how)
        try:
            return self.process.wait(20)
        except subprocess.TimeoutExpired:
            self.process.kill()
            return self.process.wait()

    def _proc(self, name: str) -> Sequence[str]:
        return Path(f"/proc/{self.process.pid}/{name}").read_text().splitlines()
