import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tools.monkey_cage import Cage


def test_the_cage_allows_only_its_own_sockets_and_folder(tmp_path):
    """It is told of the calls; none is made."""
    cage = Cage(tmp_path / "inside")
    with socket.socket(type=socket.SOCK_DGRAM) as own, socket.socket(type=socket.SOCK_DGRAM) as other:
        cage.hear("socket.bind", (own, ("127.0.0.1", 0)))
        own.bind(("127.0.0.1", 0))
        other.bind(("127.0.0.1", 0))
        cage.hear("socket.sendto", (own, own.getsockname()))
        cage.hear("os.rename", (tmp_path / "inside" / "a", tmp_path / "inside" / "b"))
        for event, arguments in (
            ("socket.sendto", (own, other.getsockname())),
            ("socket.connect", (own, other.getsockname())),
            ("socket.bind", (own, other.getsockname())),
            ("socket.getaddrinfo", ("localhost", 0)),
            ("os.rename", (tmp_path / "inside" / "a", tmp_path / "inside" / ".." / "b")),
        ):
            with pytest.raises(OSError, match="the cage"):
                cage.hear(event, arguments)
    assert cage.strays == [str(tmp_path.resolve() / "b")]


def test_random_input_finds_no_fault(display):
    """In a process of its own, since a cage stays shut. These routes start no searches."""
    command = [sys.executable, "-m", "tools.monkey", "--minutes=0", "--acts=12", "--only=flight,pause,controllers"]
    root = Path(__file__).parents[2]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, cwd=root, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "36 acts" in done.stdout
