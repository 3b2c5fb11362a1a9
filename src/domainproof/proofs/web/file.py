"""The proof by a file under /.well-known/."""

import re

from domainproof.net.http.fetcher import Attempt, Fetcher, SiteSession
from domainproof.proofs.proof import Proof, new_token
from domainproof.proofs.results import CheckResult, Code, Method, Outcome, Scheme
from domainproof.proofs.web.bot_walls import is_challenge
from domainproof.proofs.web.schemes import (
    JudgedFetch,
    Miss,
    SchemeResults,
    answered,
    challenged,
    check_schemes,
    judge_fetch,
    place,
)
from domainproof.text import decode_unicode, quoted

FILE_LIMIT = 4096
_PAGE_START = re.compile(r"<(!doctype\s+html|!--|html|head|body|script|meta|title|div|h1|p)(?![a-z])", re.I)
_ANY_TAG = re.compile(r"<[a-z!?]", re.I)


async def check_file(fetcher: Fetcher, proof: Proof) -> SchemeResults:
    """Look for the file over HTTPS, then HTTP. Never raises."""

    async def look(session: SiteSession, scheme: Scheme) -> JudgedFetch:
        attempt = await session.get(scheme, proof.file_path, limit=FILE_LIMIT)
        if miss := judge_file(attempt, proof):
            return JudgedFetch(miss, [attempt])
        # The token is in the URL, so a site that echoes its URLs would prove anyone's claim.
        decoy = proof._replace(token=new_token())
        control = await session.get(scheme, decoy.file_path, limit=FILE_LIMIT)
        return JudgedFetch(_judge_decoy(control, decoy, attempt), [attempt, control])

    return await check_schemes(fetcher, proof.host, Method.FILE, look)


def judge_file(attempt: Attempt, proof: Proof) -> Miss | None:
    """Return None only if the whole body is the proof."""
    hop = attempt.last
    if hop.status in (404, 410) and not is_challenge(hop):
        return Miss(
            Code.FILE_MISSING,
            f"{answered(attempt)}. Upload a text file to {proof.file_path} on the site, "
            f"holding only {proof.txt_value}",
        )
    if miss := judge_fetch(attempt):
        return miss
    text = decode_unicode(hop.body).strip()
    if not hop.is_cut and text in (proof.txt_value, proof.token):
        return None
    return challenged(attempt) if is_challenge(hop) else _other_content(attempt, text, proof)


def _other_content(attempt: Attempt, text: str, proof: Proof) -> Miss:
    hop, where = attempt.last, place(attempt)
    labelled_html = "html" in hop.header(b"content-type").lower()
    if (labelled_html and (hop.is_cut or _ANY_TAG.search(text))) or (
        text.startswith("<") and _PAGE_START.search(text)
    ):
        return Miss(
            Code.FILE_IS_HTML,
            f"{where} gave a web page in place of the file, as many sites do for unknown addresses. "
            f"Upload it as plain text to {proof.file_path}, among the site's static files.",
        )
    mend = f"Replace its whole content with {proof.txt_value}"
    if hop.is_cut:
        return Miss(Code.TOO_LARGE, f"The file at {where} is longer than {FILE_LIMIT // 1024} KiB. {mend}")
    if not text:
        seen = "is empty"
    elif text.startswith(("{\\rtf", "PK\x03\x04")):
        seen, mend = "was saved by a word processor", f"Save it as plain text, holding only {proof.txt_value}"
    elif proof.token in text:
        seen = f"holds the token with other text around it: {quoted(text)}"
    else:
        seen = f"holds {quoted(text)}, which is not this domain's token"
    return Miss(Code.FILE_MISMATCH, f"The file at {where} {seen}. {mend}")


def _judge_decoy(control: Attempt, decoy: Proof, attempt: Attempt) -> Miss | None:
    """Return None only if the decoy is surely absent."""
    miss = judge_file(control, decoy)
    if miss is None:
        return Miss(
            Code.FILE_REFLECTED,
            f"{place(attempt)} holds the token, but the site also confirms one that we made up, so it "
            "would confirm anyone's claim. Replace the rule that answers for every token with the one real "
            "file, or use the DNS record instead.",
        )
    if CheckResult(Method.FILE, miss.code).outcome is Outcome.ABSENT:
        return None
    if control.failure:
        seen = control.failure.message
    elif miss.code is Code.TOO_LARGE:
        seen = f"{place(control)} gave more than {FILE_LIMIT // 1024} KiB."
    elif is_challenge(control.last):
        seen = f"{place(control)} answered with a test meant to stop bots."
    else:
        seen = f"{answered(control)}."
    return Miss(
        miss.code,
        f"The file at {place(attempt)} is right. We also ask for a file that cannot exist, to be sure "
        f"that the site does not confirm every token, and got no clear answer. {seen} Make the site answer "
        "404 for missing files under /.well-known/, or use the DNS record instead.",
    )
