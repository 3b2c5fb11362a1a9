"""Runs in the peer's environment: peer_driver.py WAYS CHECKS_FILE AT_ONCE. Prints how the checks ended."""

import asyncio
import json
import sys
from collections import Counter
from pathlib import Path

import open_mpic_core as mpic  # type: ignore[import-not-found]


def request(way: str, host: str, value: str) -> mpic.DcvCheckRequest:
    if way == "dns":
        parameters = mpic.DcvDnsChangeValidationParameters(
            challenge_value=value,
            dns_name_prefix="_service-verify",
            dns_record_type=mpic.DnsRecordType.TXT,
            require_exact_match=True,
        )
    else:
        parameters = mpic.DcvWebsiteChangeValidationParameters(
            challenge_value=value, http_token_path=f"{value}.txt", url_scheme=way
        )
    return mpic.DcvCheckRequest(domain_or_ip_target=host, dcv_check_parameters=parameters)


async def main(ways: str, checks_file: str, at_once: str) -> None:
    checker = mpic.MpicDcvChecker(verify_ssl=True)
    checks = iter(json.loads(Path(checks_file).read_text()))
    outcomes: Counter[str] = Counter()

    async def work() -> None:
        for host, value in checks:
            for way in ways.split("+"):
                response = await checker.check_dcv(request(way, host, value))
                failure = "absent" if response.check_completed else "unknown"
                outcomes["found" if response.check_passed else failure] += 1

    await asyncio.gather(*(work() for _ in range(int(at_once))))
    print(json.dumps(outcomes))


asyncio.run(main(*sys.argv[1:]))
