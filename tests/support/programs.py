"""Outside programs that some tests need."""

import os
import shutil
import socket

import pytest


def require(name, *folders):
    """Return the program's path, or skip the test with its name."""
    path = os.pathsep.join([os.environ["PATH"], "/usr/sbin", "/sbin", *map(str, folders)])
    return shutil.which(name, path=path) or pytest.skip(f"{name} is not installed")


def free_port(address="127.0.0.1"):
    """A port that is free for both TCP and UDP."""
    while True:
        with socket.socket() as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
            tcp.bind((address, 0))
            try:
                udp.bind(tcp.getsockname())
            except OSError:
                continue
            return tcp.getsockname()[1]
