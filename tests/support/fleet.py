"""Real daemons and cron runs on one database, and a client of their API."""

import asyncio
import json
import subprocess
import time
from datetime import timedelta

import httpx

from tests.support.fake_time import clean_up_after
from tests.support.programs import free_port
from tests.support.waiting import PATIENCE_SECONDS, until


class Daemon:
    def __init__(self, process, port, log):
        self.process, self.url, self.log = process, f"http://127.0.0.1:{port}", log


class Fleet:
    """`time` is the clock that counts: that of every process, or else PostgreSQL's."""

    def __init__(self, cli, clock, time, token):
        self.cli, self.clock, self.time = cli, clock, time
        self.daemons = []
        self._started = []
        headers = {"Authorization": f"Bearer {token}"}
        self._http = httpx.AsyncClient(headers=headers, trust_env=False, timeout=PATIENCE_SECONDS)

    def configure(self, **settings):
        self.cli.env |= {f"DOMAINPROOF_{key.upper()}": value for key, value in settings.items()}

    def launch(self, command, env=None):
        """Start `serve` or `verify`. Return the process and its log."""
        log, usual = self.cli.folder / f"{command}-{len(self._started)}.log", self.cli.env
        self.cli.env = usual | (env or {})
        with log.open("w") as file:
            process = self.cli.start(command, stdout=subprocess.DEVNULL, stderr=file)
        self.cli.env = usual
        self._started.append((process, log))
        return process, log

    async def start(self, env=None):
        port = free_port()
        process, log = self.launch("serve", {"DOMAINPROOF_SERVER__LISTEN": f"127.0.0.1:{port}"} | (env or {}))
        await until(lambda: '"started"' in log.read_text() or process.poll() is not None)
        assert process.poll() is None, log.read_text()
        self.daemons.append(Daemon(process, port, log))
        return self.daemons[-1]

    async def start_two(self):
        return await asyncio.gather(self.start(), self.start())

    def kill(self, daemon):
        assert daemon.process.poll() is None, daemon.log.read_text()
        daemon.process.kill()
        daemon.process.wait()
        self.daemons.remove(daemon)

    async def stop(self, daemon):
        """It must have lived until now, and must leave with status 0."""
        assert daemon.process.poll() is None, daemon.log.read_text()
        self.daemons.remove(daemon)
        daemon.process.terminate()
        assert await asyncio.to_thread(daemon.process.wait, PATIENCE_SECONDS) == 0, daemon.log.read_text()

    def jump(self, by):
        self.time.set(self.time.offset + by.total_seconds())
        self.clock.advance(by)

    def let_a_minute_pass(self):
        self.jump(timedelta(minutes=1))

    async def call(self, daemon, method, path, body=None):
        """None if the daemon is gone."""
        try:
            return await self._http.request(method, daemon.url + path, json=body)
        except httpx.TransportError:
            return None

    async def readiness(self, daemon, status):
        async def is_reached():
            return (await self.call(daemon, "GET", "/readyz")).status_code == status

        await until(is_reached)

    async def insist(self, method, path, body=None):
        """Repeat a call at one daemon after another, as a client would, until one gives its answer."""

        async def attempt():
            if self.daemons:
                daemon = self.daemons[time.monotonic_ns() % len(self.daemons)]
                reply = await self.call(daemon, method, path, body)
                return reply if reply and reply.status_code != 503 else None
            return None

        return await until(attempt)

    def logged_errors(self):
        """A fault that was foreseen is a warning. An error, or a line that is not JSON, is a bug."""
        lines = [line for _, log in self._started for line in log.read_text().split("\n")[:-1]]
        return [line for line in lines if not line.startswith("{") or json.loads(line)["level"] == "error"]

    async def aclose(self):
        await self._http.aclose()
        self.cli.close()
        for process, _ in self._started:
            clean_up_after(process.pid)
