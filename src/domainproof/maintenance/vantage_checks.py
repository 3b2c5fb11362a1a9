"""The doctor's check of the vantage points."""

from domainproof.errors import UpstreamError
from domainproof.maintenance.diagnosis import Diagnosis, failed, ok, skipped, warning
from domainproof.net.network import Network
from domainproof.settings.model import VantageSettings
from domainproof.text import counted

_MEND = (
    "Check that `domainproof vantage` runs there with the same secret, that this machine can reach its "
    "vantage.listen, and that vantage.urls names it once."
)


async def check_vantage_points(network: Network, settings: VantageSettings) -> list[Diagnosis]:
    """A fault is a failure once it leaves too few for any proof to count."""
    if not settings.urls:
        return [skipped("vantage.urls is empty, so proofs are seen from this network alone.")]
    from domainproof.proofs.vantage.quorum import quorum, survey

    reports = (await survey(network, settings, None)).reports
    faults = [f"{each.url}: {each.detail}" for each in reports if each.outcome == "unavailable"]
    working, needed = len(reports) - len(faults), quorum(len(reports))
    if working < needed:
        return [failed(UpstreamError(f"{fault} No proof can be confirmed."), _MEND) for fault in faults]
    found = ok(f"{counted(working, 'vantage point')} answered. A proof must be seen by {needed}.")
    return [found, *(warning(fault, _MEND) for fault in faults)]
