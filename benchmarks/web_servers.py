"""nginx as every zone's site: a home page, and 404 for any file that was not published."""

import contextlib
import socket
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import trustme

from benchmarks.dns_servers import FRAIL_WEB, WEB, zone_name
from benchmarks.processes import Process, wait_until

_PORTS = {"http": 80, "https": 443}
_ZONES_PER_CERTIFICATE = 10
_HOME_PAGE = "<!doctype html><html><head><title>Shop</title></head><body>" + "<p>Welcome to our shop." * 1000

_NGINX = """
daemon off;
master_process off;
user root root;
pid {folder}/nginx.pid;
events {{ worker_connections 20000; }}
http {{
  {temporary}
  log_format brief '$scheme $status';
  access_log {folder}/access.log brief;
  log_not_found off;
  default_type text/html;
  root {folder}/site;
  ssl_protocols TLSv1.3;
  server_names_hash_max_size 262144;
  server_names_hash_bucket_size 256;
  {servers}
}}
"""


class Certificates:
    """ECDSA certificates for every zone and the hosts below it, from an authority of our own."""

    def __init__(self, folder: Path, zones: int) -> None:
        authority = trustme.CA()
        self.ca_file = folder / "ca.pem"
        authority.cert_pem.write_to_path(self.ca_file)
        self.names: dict[Path, list[str]] = {}
        for first in range(0, zones, _ZONES_PER_CERTIFICATE):
            covered = map(zone_name, range(first, first + _ZONES_PER_CERTIFICATE))
            names = [name for zone in covered for name in (zone, f"*.{zone}")]
            path = folder / f"{first}.pem"
            authority.issue_cert(*names).private_key_and_cert_chain_pem.write_to_path(path)
            self.names[path] = names


class WebServers(contextlib.ExitStack):
    """Ports of other schemes are closed. With `silent`, the frail sites take no notice of any request."""

    def __init__(
        self, folder: Path, certificates: Certificates, schemes: Sequence[str], *, silent: bool = False
    ) -> None:
        super().__init__()
        self._site, self._log = folder / "site", folder / "access.log"
        self.publish("/index.html", _HOME_PAGE)
        addresses = [WEB] if silent else [WEB, FRAIL_WEB]
        servers = [_server(addresses, "80 backlog=4096")] if "http" in schemes else []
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
        settings.write_text(_NGINX.format(folder=folder, temporary=temporary, servers="\n".join(servers)))
        self.enter_context(Process(["nginx", "-e", "stderr", "-c", settings], folder / "nginx"))
        wait_until(lambda: socket.create_connection((WEB, _PORTS[schemes[0]])).close() is None, "nginx")
        if silent:
            for port in _PORTS.values():
                self.enter_context(socket.create_server((FRAIL_WEB, port)))

    def publish(self, path: str, content: str) -> None:
        file = self._site / path.lstrip("/")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content)

    def take_requests(self) -> Counter[str]:
        """Count the requests since the last call, by scheme and status: "https 404"."""
        requests = Counter(self._log.read_text().splitlines())
        self._log.write_text("")
        return requests


def _server(addresses: Sequence[str], listen: str, more: str = "") -> str:
    return f"server {{ {' '.join(f'listen {address}:{listen};' for address in addresses)} {more} }}"
