"""Runs a launch file with the real `ros2 launch`. The project-local ROS 2 has none, so there these tests skip."""

import contextlib
import os
import shutil
import signal
import subprocess

import pytest
from node_process import ROOT

if not shutil.which("ros2"):
    pytest.skip("launch files need the ros2 command", allow_module_level=True)


class Launch:
    def __init__(self, file, folder, arguments):
        self._log = folder / "output"
        environment = {**os.environ, "ROS_LOG_DIR": str(folder), "PYTHONUNBUFFERED": "1"}
        with self._log.open("w") as log:
            command = ["ros2", "launch", ROOT / "launch" / file, *arguments]
            self.process = subprocess.Popen(command, stdout=log, stderr=log, env=environment, start_new_session=True)

    @property
    def log(self):
        return self._log.read_text()

    def assert_stopped(self, cause):
        """It fails, names the cause, and leaves no process behind."""
        assert self.process.wait(60) == 1 and cause in self.log
        with pytest.raises(ProcessLookupError):
            os.killpg(self.process.pid, 0)

    def stop(self):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        print(self.log)


@pytest.fixture
def launch(namespace, tmp_path):
    with contextlib.ExitStack() as stack:

        def start(file, *arguments):
            started = Launch(file, tmp_path, [f"namespace:={namespace}", *arguments])
            stack.callback(started.stop)
            return started

        yield start
