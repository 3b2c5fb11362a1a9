import ssl

import pytest

from domainproof.net.tls import client_context, mail_context


@pytest.mark.parametrize(("make", "announces_http"), [(client_context, True), (mail_context, False)])
def test_only_the_web_context_announces_http(make, announces_http):
    sent = ssl.MemoryBIO()
    with pytest.raises(ssl.SSLWantReadError):
        make(None).wrap_bio(ssl.MemoryBIO(), sent, server_hostname="example.test").do_handshake()
    assert (b"http/1.1" in sent.read()) is announces_http
