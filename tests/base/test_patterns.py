import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_no_pattern_repeats_a_group_possessively():
    """Early Python 3.11, such as Debian 12's, matches `(?:ab)*+` wrongly. Write `(?>(?:ab)*)`."""
    sources = [path for folder in ("src", "providers") for path in (ROOT / folder).rglob("*.py")]
    possessive = re.compile(r"\(\?[:=!].*\)(?:[*+?]|\{+[0-9,]+\}+)\+")

    assert sources
    assert [path.name for path in sources if possessive.search(path.read_text())] == []
