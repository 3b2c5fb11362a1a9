"""Any file given to `add --file` yields normalized hosts and printable problems, or is refused by name."""

import io

import atheris
from driver import fuzz

with atheris.instrument_imports(include=["domainproof"]):
    from domainproof.domains.importing.entries import HostRow
    from domainproof.domains.importing.host_list import read_host_list
    from domainproof.errors import InvalidInputError
    from domainproof.net.dns.names import encode_name
    from domainproof.proofs.hosts import display_host, normalize_host
    from domainproof.proofs.proof import Proof

COLUMNS = (None, "1", "2", "Domain")
TEXTS = (
    "# ours\nshop.test\n\nhttps://www.shop.test/a,b?c=d\n- bücher.test, xn--bcher-kva.test # old\n",
    'Report\n\nName,Domain,Notes\n"A, B",a.test,"two\nlines"\nC,*.c.test,\nTotal,2,\n',
    "sep=;\r\n#;URL;Mail\r\n#1;https://u:p@a.test:443/;me@a.test\r\n#2;[::1];\r\n",
    "Host\tTarget\n\u200ba.test\tb.test\nTarget\tHost\nc.test\t\u0646\u200c\u06cc.test\n",
    "| Site | Owner |\n|---|---|\n| <a.test> | 127.0.0.1 |\n| co.uk | x |\x1a",
    "; Domain: a.test\n@ 1 IN SOA n.b.test. m ( 1\n2 )\n  MX 1 m\n$ORIGIN s\n$GENERATE 1-3 h$ A 192.0.2.$\n",
    '{"url":"https://a.test","host":"192.0.2.1"}\n{"name":"w.a.test","domain":"a.test","in_scope":false}\n',
    "a.test (FQDN) --> cname_record --> b.test (FQDN)\nb.test (FQDN) --> a_record --> ::1 (IPAddress)\n",
    "https://a.test [\x1b[32m200\x1b[0m] [Vue.js,React]\nOut of scope:\nb.test\n",
    "identifier,asset_type,eligible_for_submission\na.test,URL,true\ntest.a,OTHER_APK,false\n",
)


def target(data: bytes) -> None:
    if not data:
        return
    try:
        rows = list(read_host_list(io.BytesIO(data[1:]), column=COLUMNS[data[0] % len(COLUMNS)]))
    except InvalidInputError as refusal:
        assert refusal.message.isprintable()
        return
    for row in rows:
        if not isinstance(row, HostRow):
            continue
        if row.host:
            assert normalize_host(row.host) == normalize_host(display_host(row.host)) == row.host
            encode_name(Proof(row.host, "").txt_host)
        else:
            assert row.problem.isprintable()


if __name__ == "__main__":
    files = [text.encode(name, "replace") for text in TEXTS for name in ("utf-8", "utf-16", "cp1252")]
    fuzz(target, [bytes([column]) + file for column in range(len(COLUMNS)) for file in files])
