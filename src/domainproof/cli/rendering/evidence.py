"""What a check saw, written for people."""

from typing import Any

from domainproof.cli.rendering.output import print_prose, print_table


def print_reason(code: str | None, reason: str | None) -> None:
    if reason:
        print_prose(f"{reason} [{code}]", "  ")


def print_evidence(evidence: dict[str, Any]) -> None:
    """Takes `Evidence.to_json()`, the form in which history keeps it."""
    if answers := evidence["answers"]:
        print()
        rows = [(a["server"], a["address"] or None, a["name"], _answer(a)) for a in answers]
        print_table(rows, ("Name server", "Address", "Asked for", "Answer"), "  ")
    if evidence["dnssec_validated"]:
        print("  The DNSSEC signatures are valid.")
    if exchanges := evidence["exchanges"]:
        print()
        rows = [(e["url"], e["address"], e["status"], e["detail"]) for e in exchanges]
        print_table(rows, ("Requested", "Address", "Status", "Detail"), "  ")
    if reports := evidence.get("vantage_points"):
        print()
        rows = [(r["url"], r["outcome"], r["code"] or r["method"], r["detail"]) for r in reports]
        print_table(rows, ("Vantage point", "Outcome", "Result", "Detail"), "  ")


def _answer(answer: dict[str, Any]) -> str:
    values = ", ".join(f'"{value}"' for value in answer["values"])
    status = "has the proof" if answer["has_proof"] else answer["status"]
    return f"{status}: {values}" if values else status
