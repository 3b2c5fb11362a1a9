"""nginx as every zone's site: a home page, and 404 for any file that was not published."""

import contextlib
import os
import random
import socket
import ssl
import string
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import trustme

from benchmarks.dns_servers import FRAIL_WEB, WEB, zone_name
from benchmarks.processes import Process, wait_until

_PORTS = {"http": 80, "https": 443}
_ZONES_PER_CERTIFICATE = 10
_DAY = 24 * 3600
_HOME_PAGE = "<!doctype html><html><head><title>Shop</title></head><body>" + "<p>Welcome to our shop." * 1000

_NGINX = """
daemon off;
master_process off;
user root root;
pid {folder}/nginx.pid;
events {{ worker_connections 20000; }}
http {{
  {temporary}
  log_format brief '$scheme $status,$connections_active,$connection,$request_length,$bytes_sent';
  access_log {folder}/access.log brief;
  log_not_found off;
  limit_rate {bytes_a_second};
  default_type text/html;
  gzip on;
  root {folder}/site;
  ssl_protocols TLSv1.3;
  server_names_hash_max_size 262144;
  server_names_hash_bucket_size 256;
  {servers}
}}
"""


class Traffic(NamedTuple):
    requests: Counter[str]  # by scheme and status: "https 404"
    most_connections: int
    handshakes: int  # TLS connections that carried a request
    size: int  # bytes of HTTP, both ways


class Certificates:
    """ECDSA certificates for every zone and the hosts below it, from an authority of our own."""

    def __init__(self, folder: Path, zones: int) -> None:
        authority = trustme.CA()
        self.ca_file = folder / "ca.pem"
        authority.cert_pem.write_to_path(self.ca_file)
        # For the peer, whose only setting replaces the system's authorities. We add to them.
        self.with_system_file = folder / "ca-and-system.pem"
        system = ssl.get_default_verify_paths().cafile
        self.with_system_file.write_bytes(
            (Path(system).read_bytes() if system else b"") + b"\n" + authority.cert_pem.bytes()
        )
        self.names: dict[Path, list[str]] = {}
        for first in range(0, zones, _ZONES_PER_CERTIFICATE):
            covered = map(zone_name, range(first, first + _ZONES_PER_CERTIFICATE))
            names = [name for zone in covered for name in (zone, f"*.{zone}")]
            path = folder / f"{first}.pem"
            authority.issue_cert(*names).private_key_and_cert_chain_pem.write_to_path(path)
            self.names[path] = names


class WebServers(contextlib.ExitStack):
    """Ports of other schemes are closed.

    With `silent`, the frail sites take no notice of any request. With `slow`, each reply takes a second.
    With `ordinary`, HTTP redirects to HTTPS and the home page has 150 KB.
    """

    def __init__(
        self,
        folder: Path,
        certificates: Certificates,
        schemes: Sequence[str],
        *,
        silent: bool = False,
        slow: bool = False,
        ordinary: bool = False,
    ) -> None:
        super().__init__()
        self._site, self._log = folder / "site", folder / "access.log"
        self._longest_reply = 2.5 if slow else 0.1
        self.publish("/index.html", _long_page() if ordinary else _HOME_PAGE)
        os.utime(self._site / "index.html", (time.time() - _DAY,) * 2)
        addresses = [WEB] if silent else [WEB, FRAIL_WEB]
        redirect = "return 301 https://$host$request_uri;" if ordinary else ""
        servers = [_server(addresses, "80 backlog=4096", redirect)] if "http" in schemes else []
        if "https" in schemes:
            servers += [
                _server(
                    addresses,
                    "443 ssl" if number else "443 ssl backlog=4096",
                    f"server_name {' '.join(names)}; ssl_certificate {path}; ssl_certificate_key {path};",
                )
                for number, (path, names) in enumerate(certificates.names.items())
            ]
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        temporary = " ".join(f"{kind}_temp_path {folder};" for kind in kinds)
        settings = folder / "nginx.conf"
        settings.write_text(
            _NGINX.format(
                folder=folder,
                temporary=temporary,
                bytes_a_second=100 if slow else 0,
                servers="\n".join(servers),
            )
        )
        self.enter_context(Process(["nginx", "-e", "stderr", "-c", settings], folder / "nginx"))
        wait_until(lambda: _accepts(_PORTS[schemes[0]]), "nginx")
        if silent:
            for port in _PORTS.values():
                self.enter_context(socket.create_server((FRAIL_WEB, port)))

    def publish(self, path: str, content: str) -> None:
        file = self._site / path.lstrip("/")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content)

    def take_traffic(self) -> Traffic:
        """Since the last call."""
        size = -1
        while size != (size := self._log.stat().st_size):  # nginx logs a request after its client has left
            time.sleep(self._longest_reply)
        entries = [line.split(",") for line in self._log.read_text().splitlines()]
        self._log.write_text("")
        return Traffic(
            Counter(kind for kind, *_ in entries),
            max((int(active) for _, active, *_ in entries), default=0),
            len({connection for kind, _, connection, *_ in entries if kind.startswith("https")}),
            sum(int(received) + int(sent) for *_, received, sent in entries),
        )


def _long_page() -> str:
    """Gzip leaves about a quarter of it, as of a real page."""
    rng = random.Random(0)
    words = ["".join(rng.choices(string.ascii_lowercase, k=rng.randint(2, 9))) for _ in range(200)]
    cards = (f'<div class="card"><p>{" ".join(rng.choices(words, k=12))}</p></div>' for _ in range(2000))
    return ("<!doctype html><html><head><title>Shop</title></head><body>" + "\n".join(cards))[:150_000]


def _accepts(port: int) -> bool:
    with socket.create_connection((WEB, port)):
        return True


def _server(addresses: Sequence[str], listen: str, more: str = "") -> str:
    return f"server {{ {' '.join(f'listen {address}:{listen};' for address in addresses)} {more} }}"
