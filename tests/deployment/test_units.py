import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.programs import require

ROOT = Path(__file__).parents[2]
UNITS = ROOT / "systemd"
SERVICES = ["domainproof.service", "domainproof-verify.service"]
VANTAGE = "domainproof-vantage.service"
PROGRAM = "/opt/domainproof/bin/domainproof"


def run(program, *arguments):
    return subprocess.run([require(program), *arguments], capture_output=True, text=True)


def directives(name):
    return dict(re.findall(r"(?m)^(\w+)=(.*)$", (UNITS / name).read_text()))


def test_systemd_has_no_complaint(tmp_path):
    names = [*SERVICES, VANTAGE, "domainproof-verify.timer"]
    for name in names:
        (tmp_path / name).write_text((UNITS / name).read_text().replace(PROGRAM, sys.executable))
    result = run("systemd-analyze", "verify", *(tmp_path / name for name in names))
    assert result.returncode == 0, result.stderr
    assert "domainproof" not in result.stdout + result.stderr  # the machine's own units may draw warnings


@pytest.mark.parametrize("name", [*SERVICES, VANTAGE])
def test_exposure_is_at_most_2(name):
    result = run("systemd-analyze", "security", "--offline=true", "--threshold=20", UNITS / name)
    assert result.returncode == 0, result.stdout + result.stderr


def test_both_services_run_in_the_same_sandbox():
    daemon, once = (
        re.search(r"(?s)\nUser=[^\[]*", (UNITS / name).read_text())[0].strip() for name in SERVICES
    )
    assert daemon == once


def test_cron_runs_what_the_timer_runs():
    unit = directives("domainproof-verify.service")
    lines = (ROOT / "config/domainproof.cron").read_text().splitlines(keepends=True)
    assert lines[-2:] == [f"{unit['Environment']}\n", f"* * * * * {unit['User']} {unit['ExecStart']}\n"]


def test_sysusers_makes_the_user_of_the_services(tmp_path):
    unit = directives("domainproof.service")
    (tmp_path / "etc").mkdir()
    result = run("systemd-sysusers", "--dry-run", f"--root={tmp_path}", UNITS / "domainproof.sysusers")
    assert result.returncode == 0, result.stderr
    assert f"Creating user '{unit['User']}'" in result.stderr
