import pytest

from tests.support.host_lists import found, passed_over, refusal

OUTPUTS = {
    "httpx": "https://a.com [200] [A, B | C] [Next.js,Node.js]\nhttp://b.com/x,y [301,200] [https://x.net/]\n",
    "httpx in color": "https://a.com [\x1b[32m200\x1b[0m] [\x1b[35mD3.js,Socket.io\x1b[0m]\nb.com\n",
    "httpx cut off": "https://a.com [200]\nhttps://b.com [200] [Nginx,Socket.io,Re",
    "httpx csv": "url,final_url,host,cname,tech\nhttps://a.com,https://x.net,192.0.2.1,x.net,Socket.io\n"
    "https://b.com,,192.0.2.2,y.net,ASP.NET\n",
    "httpx json": '{"url":"https://a.com:443","host":"192.0.2.1","cname":["x.net"],"tech":["Socket.io"]}\n'
    '{"url":"https://b.com","host":"b.com","final_url":"https://x.net","failed":false}\n',
    "dnsx": "a.com [CNAME] [x.net] \nb.com [MX] [y.net]\n",
    "dnsx json": '{"host":"a.com","cname":["x.net"]}\n\n{"host":"b.com","mx":["y.net"]}\n',
    "subfinder": "a.com,[crtsh,alienvault]\nb.com,[crtsh]\n",
    "subfinder json": '{"host":"a.com","input":"x.net","source":"crtsh"}\n{"host":"b.com"}\n',
    "json with a name": '{"name":"Socket.io","domain":"a.com"}\n{"Name":"Bo","Domain":"b.com"}\n',
    "records": "Name,Type,Value\na.com,CNAME,x.net\nb.com,MX,y.net\n",
    "records without a header": "a.com,CNAME,x.net\nb.com,NS,y.net\n",
    "a country without a header": "Al,MX,a.com\nBo,US,b.com\n",
    "a country": "Name,Country,Address\nAl,MX,a.com\nBo,US,b.com\n",
}


@pytest.mark.parametrize("tool", OUTPUTS)
def test_only_the_owners_hosts_are_read(tool):
    assert found(OUTPUTS[tool]) == ["a.com", "b.com"]


@pytest.mark.parametrize("header", ["Name,Type,Value\n", ""])
def test_targets_do_not_stand_in_for_relative_names(header):
    assert "None of the file's columns" in refusal(f"{header}www,CNAME,x.net\nshop,CNAME,y.net\n")


def test_amass_json_gives_the_name_found():
    assert found('{"name":"www.a.com","domain":"a.com","addresses":[{"ip":"192.0.2.1"}]}') == ["www.a.com"]


def test_a_bad_json_line_is_named():
    deep = '{"a":' + "[" * 100_000
    assert found(f'{{"host":"a.com"}}\n{{"host":"b.\n{{"host":7}}\n{deep}\n') == ["a.com", 2, 3, 4]


def test_an_unknown_json_key_must_be_named():
    assert "--column" in refusal('{"site":"a.com"}')
    assert found('{"site":"a.com"}', column="site") == ["a.com"]


def test_amass_follows_targets_and_we_do_not():
    output = """\
mx.mail.net (FQDN) --> a_record --> 192.0.2.9 (IPAddress)
a.com (FQDN) --> mx_record --> mx.mail.net (FQDN)
mail.net (FQDN) --> ns_record --> ns.mail.net (FQDN)
mail.net (FQDN) --> node --> mx.mail.net (FQDN)
www.a.com (FQDN) --> cname_record --> lb.us-east-1.elb.amazonaws.com (FQDN)
amazonaws.com (FQDN) --> ns_record --> ns.amazonaws.com (FQDN)
a.com (FQDN) --> node --> app.a.com (FQDN)
_sip._tcp.a.com (FQDN) --> srv_record --> sip.phone.net (FQDN)
192.0.2.0/24 (Netblock) --> contains --> 192.0.2.9 (IPAddress)
9.2.0.192.in-addr.arpa (FQDN) --> ptr_record --> vm9.hoster.net (FQDN)
vm9.hoster.net (FQDN) --> a_record --> 192.0.2.9 (IPAddress)
"""
    assert found(output) == ["a.com", "www.a.com", "app.a.com"]
    assert list(passed_over(output)) == [1, 3, 4, 6, 8, 9, 10, 11]
