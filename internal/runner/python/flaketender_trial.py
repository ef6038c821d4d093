"""What flaketender's trials need and pytest lacks: forks after collection, shuffling, and thread switches."""

from __future__ import annotations

import atexit
import gc
import json
import os
import random
import signal
import socket
import stat
import sys
import tempfile
import threading
import time
from types import FrameType
from typing import Any, Callable, Iterator, NoReturn

import pytest

# They are taken out, so that a pytest which the test itself starts does not act on them.
SOCKET = os.environ.pop("FLAKETENDER_FORKS", "")
SHUFFLE = os.environ.pop("FLAKETENDER_SHUFFLE", "")
YIELD = os.environ.pop("FLAKETENDER_YIELD", "")

# A test may replace these.
sleep, getpid = time.sleep, os.getpid


def open_files() -> dict[int, os.stat_result]:
    files = {}
    for fd in map(int, os.listdir("/proc/self/fd")):
        try:
            files[fd] = os.fstat(fd)
        except OSError:
            pass  # It was the listing's own.
    return files


class Parent:
    """Runs the collected tests in a fork for each request. process.Parent describes the exchange."""

    def __init__(self) -> None:
        self.inherited = open_files()
        self.random_state = random.getstate()
        self.made_files = False
        self.fork, self.status = 0, 0
        sys.addaudithook(self.notice)
        # The first to be registered runs last.
        atexit.register(self.leave)

    def notice(self, event: str, _arguments: tuple[object, ...]) -> None:
        if event == "tempfile.mkdtemp":
            self.made_files = True

    def leave(self) -> None:
        """Spares a fork the slow teardown of every module."""
        if self.fork == getpid():
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(self.status)

    def is_ours(self, file: os.stat_result) -> bool:
        """Whether each fork can have a file to itself: our output, a device, or a nameless one that pytest captures to."""
        inherited = any(os.path.samestat(file, known) for known in self.inherited.values())
        return inherited or stat.S_ISCHR(file.st_mode) or stat.S_ISREG(file.st_mode) and file.st_nlink == 0

    def serve(self, config: pytest.Config) -> None:
        """Returns only in a fork."""
        # Forks would lose a thread that an import started, and would share its connections and folders.
        shares = self.made_files or not all(map(self.is_ours, open_files().values()))
        if shares or threading.active_count() > 1 or config.pluginmanager.has_plugin("dsession"):
            os._exit(1)
        sys.stdout.flush()
        sys.stderr.flush()
        gc.freeze()
        random_state = random.getstate()
        on_child = signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        while True:
            with socket.socket(socket.AF_UNIX) as connection:
                connection.settimeout(None)
                connection.connect(SOCKET)
                with connection.makefile() as lines:
                    request = json.loads(lines.readline())
                if os.fork() == 0:
                    signal.signal(signal.SIGCHLD, on_child)
                    fork = os.fork()
                    if fork != 0:
                        report(fork, connection)
                    os.setsid()
                    connection.sendall(b"%d\n" % getpid())
                    if not connection.recv(1):
                        os._exit(1)
                    break
        self.fork = getpid()
        self.own_files(request["output"])
        os.environ.update(pair.split("=", 1) for pair in request["env"] or [])
        if any(pair.startswith("TMPDIR=") for pair in request["env"] or []):
            tempfile.tempdir = None
        self.redraw(random_state)
        if request["seed"]:
            config.option.randomly_seed = int(request["seed"])

    def own_files(self, output: str) -> None:
        fresh: dict[int, int] = {}
        for fd, file in open_files().items():
            if os.path.samestat(file, self.inherited[1]):
                opened = os.open(output, os.O_WRONLY | os.O_APPEND)
            elif stat.S_ISREG(file.st_mode) and file.st_nlink == 0:
                with tempfile.TemporaryFile() as empty:
                    opened = os.dup(empty.fileno())
            else:
                continue
            if fresh.setdefault(file.st_ino, opened) != opened:
                os.close(opened)
            os.dup2(fresh[file.st_ino], fd, os.get_inheritable(fd))

    def redraw(self, random_state: tuple[Any, ...]) -> None:
        """Gives a fork new random values, unless an import has chosen them."""
        # A fork reseeds this one by itself.
        if random_state != self.random_state:
            random.setstate(random_state)
        numpy = sys.modules.get("numpy.random.mtrand")
        generator = getattr(getattr(numpy, "_rand", None), "_bit_generator", None)
        # Seeding it clears this.
        if numpy and getattr(generator, "_seed_seq", None) is not None:
            numpy.seed()


def report(fork: int, connection: socket.socket) -> NoReturn:
    try:
        _, status, usage = os.wait4(fork, 0)
        end = {
            "code": os.WEXITSTATUS(status),
            "signal": os.WTERMSIG(status) if os.WIFSIGNALED(status) else 0,
            "seconds": usage.ru_utime + usage.ru_stime,
            "bytes": usage.ru_maxrss << 10,
        }
        connection.sendall(json.dumps(end).encode() + b"\n")
    finally:
        os._exit(0)


parent = Parent() if SOCKET else None


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session: pytest.Session) -> None:
    if parent:
        parent.serve(session.config)


@pytest.hookimpl(trylast=True)
def pytest_sessionfinish(exitstatus: int) -> None:
    if parent:
        parent.status = int(exitstatus)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    """Shuffles files, classes and tests. Each has a rank of its own, so that a part of the suite keeps its order."""
    if SHUFFLE:
        items.sort(key=lambda item: [random.Random(SHUFFLE + node.nodeid).random() for node in item.listchain()])


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_call() -> Iterator[None]:
    """Has threads switch often, and holds them up at a few lines of the project, which each trial draws anew."""
    if not YIELD:
        yield
        return
    root, draw = os.getcwd() + os.sep, random.Random()
    share, longest = 10 ** draw.uniform(-2, -0.5), int(YIELD) / 1e6 * 10 ** draw.uniform(-1.5, 0)
    waits: dict[tuple[str, int], float] = {}

    def on_line(frame: FrameType, event: str, _argument: object) -> Callable[..., object]:
        if event == "line" and threading.active_count() > 1:
            place = (frame.f_code.co_filename, frame.f_lineno)
            if place not in waits:
                waits[place] = longest if draw.random() < share else 0
            if waits[place] > 1e-5:
                sleep(draw.random() * waits[place])
                # A line in a loop must not add up to a time-out.
                waits[place] *= 0.8
        return on_line

    def on_call(frame: FrameType, _event: str, _argument: object) -> Callable[..., object] | None:
        name = frame.f_code.co_filename
        return on_line if name.startswith(root) and "site-packages" not in name else None

    interval, tracer = sys.getswitchinterval(), sys.gettrace()
    sys.setswitchinterval(1e-6)
    threading.settrace(on_call)
    sys.settrace(on_call)
    yield
    sys.settrace(tracer)
    threading.settrace(tracer)
    sys.setswitchinterval(interval)
