import re
import tomllib
from pathlib import Path

from pydantic import BaseModel

from domainproof.settings import OAuthClientSettings, Settings, load_settings

EXAMPLE = Path(__file__).parents[2] / "config/config.toml"
DEFAULTS_ON = re.sub(r"(?m)^#(?=[a-z\[])", "", EXAMPLE.read_text())
EXAMPLES_ON = re.sub(r"(?m)^#   (?=\w+ = )", "", DEFAULTS_ON)


def load(text, tmp_path):
    path = tmp_path / "config.toml"
    path.write_text(text)
    return load_settings(path, {})


def test_as_shipped_it_sets_only_the_data_folder():
    assert load_settings(EXAMPLE, {}) == Settings(data_dir="/var/lib/domainproof")


def test_commented_values_are_the_defaults(tmp_path):
    defaults = Settings(data_dir="/var/lib/domainproof", providers={"cloudflare": OAuthClientSettings()})
    assert load(DEFAULTS_ON, tmp_path).model_dump() == defaults.model_dump()


def test_examples_are_valid(tmp_path):
    assert None not in dict(load(EXAMPLES_ON, tmp_path).providers["cloudflare"]).values()


def test_every_setting_is_named():
    shown = tomllib.loads(EXAMPLES_ON)
    assert set(shown) == set(Settings.model_fields)
    shown["github"] |= shown["providers"]["cloudflare"]  # the file lists their common keys once
    for name, section in Settings():
        if isinstance(section, BaseModel):
            assert set(shown[name]) == set(type(section).model_fields)
