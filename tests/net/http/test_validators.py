from domainproof.net.http.validators import Validators

MONDAY, TUESDAY = "Mon, 05 Jan 2026 10:00:00 GMT", "Tue, 06 Jan 2026 10:00:00 GMT"


def test_a_time_counts_only_once_its_second_is_over():
    assert Validators.of_reply("", MONDAY, MONDAY) is None
    assert Validators.of_reply("", MONDAY, TUESDAY).headers() == [(b"If-Modified-Since", MONDAY.encode())]
