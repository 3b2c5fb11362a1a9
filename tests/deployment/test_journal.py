import os


def test_bad_settings_reach_the_journal_as_errors(cli, tmp_path):
    cli.env |= {"DOMAINPROOF_BRAND": "Not one", "DOMAINPROOF_LOG_FORMAT": "xml"}
    with (tmp_path / "journal").open("w") as journal:
        status = os.fstat(journal.fileno())
        cli.env["JOURNAL_STREAM"] = f"{status.st_dev}:{status.st_ino}"
        assert cli.start("serve", stderr=journal).wait(60) == 2
    lines = (tmp_path / "journal").read_text().splitlines()
    assert [line.partition(" in ")[0] for line in lines] == ["<3>Error: brand", "<3>log_format"]
