"""A user's folder and their virtual robots, driven only through the command line."""

import csv
import json
import os
import subprocess
import sys
import time

from rigs import warm

UCBOT = [sys.executable, "-m", "ucbot_host"]


class Lab:
    def __init__(self, folder, program=UCBOT):
        self.folder, self.program = folder, program
        self.robots = {}  # each flash folder's name, and its process
        # Empty lists of ports and drives keep every test away from real boards.
        self.env = {key: value for key, value in os.environ.items() if key != "UCBOT_PORT"}
        self.env["UCBOT_PORTS"] = self.env["UCBOT_DRIVES"] = ""
        self.env["XDG_STATE_HOME"] = str(folder / "state")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for name in list(self.robots):
            self.power_off(name)

    @property
    def port(self):
        return self.env["UCBOT_PORT"]

    def power(self, *options, name="board"):
        """Start a virtual robot, make it the one that commands talk to, and give its port."""
        self.robots[name] = robot = self.spawn("virtual", name, *options)
        self.env["UCBOT_PORT"] = robot.stdout.readline().strip()
        assert self.port, robot.stderr.read()
        return self.port

    def power_off(self, name="board"):
        robot = self.robots.pop(name)
        robot.terminate()
        assert robot.communicate(timeout=10)[1] == ""

    def spawn(self, *arguments, program=None):
        pipe = subprocess.PIPE
        return subprocess.Popen(
            [*(program or self.program), *map(str, arguments)],
            cwd=self.folder,
            env=self.env,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            text=True,
        )

    def attempt(self, *arguments, typing="", program=None):
        """The exit code, and all that was printed."""
        if (program or self.program) == UCBOT and (result := warm.run(self, arguments, typing)):
            return result
        with self.spawn(*arguments, program=program) as command:
            try:
                printed = "".join(command.communicate(typing, timeout=900))
            finally:
                command.kill()
        return command.returncode, printed

    def run(self, *arguments, **options):
        code, printed = self.attempt(*arguments, **options)
        assert code == 0, printed
        return printed

    def refuse(self, *arguments, **options):
        """What a command that must fail has to say."""
        code, printed = self.attempt(*arguments, **options)
        assert code != 0 and "Traceback" not in printed, printed
        return printed

    def mpremote(self, *arguments):
        return self.run(
            "connect", self.port, *arguments, program=[sys.executable, "-m", "mpremote"]
        )

    def status(self):
        return json.loads(self.run("status", "--json"))

    def wait_for(self, condition, timeout_s=60):
        """The first status that meets the condition."""
        deadline = time.monotonic() + timeout_s
        while not condition(status := self.status()):
            assert time.monotonic() < deadline, status
            time.sleep(0.05)
        return status

    def edit(self, old, new, name="robot.toml"):
        path = self.folder / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new, 1))

    def rows(self, robot="ada"):
        """Pull, and read trials.csv."""
        self.run("pull")
        with (self.folder / "logs" / robot / "trials.csv").open(newline="") as file:
            return list(csv.DictReader(file))
