import json


def test_cron_status_and_list_follow_a_proof_that_goes_and_returns(cli, dns):
    dns.add_zone("shop.test")
    cli.run("org", "create", "acme")
    [added] = cli.json("add", "shop.test", "--org", "acme")["domains"]
    name, value = added["proof"]["txt_host"], added["proof"]["txt_value"]
    dns.add(name, "TXT", f'"{value}"')
    cli.run("verify", "--all")
    dns.remove(name)

    printed = cli.run("verify", "--all").stdout
    assert "shop.test in acme" in printed and "its proof is missing" in printed and value in printed
    assert cli.run("status").returncode == 0
    status = cli.run("status", "--all-orgs")
    assert status.returncode == 1 and printed in status.stdout
    shown = json.loads(cli.run("status", "--org", "acme", "--json").stdout)
    assert shown["counts"]["proof_missing"] == 1 and shown["domains"][0]["grace_ends_at"]
    assert cli.json("list", "--org", "acme", "--state", "verified") == {"domains": []}

    dns.add(name, "TXT", f'"{value}"')
    assert cli.run("verify", "--all").stdout == "shop.test in acme: verified by dns: its proof is back\n"
