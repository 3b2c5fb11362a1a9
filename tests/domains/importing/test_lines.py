import io
import tracemalloc

import pytest

from domainproof.domains.importing import lines
from domainproof.domains.importing.lines import Lines


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("block", [4, 5, 7, 1000])
def test_the_lines_are_the_same_wherever_a_block_ends(monkeypatch, encoding, block):
    monkeypatch.setattr(lines, "_BLOCK", block)
    read = Lines(io.BytesIO("a.test\r\nbücher.test\r\r\n例え.test\nz.test\x1a".encode(encoding)))
    wanted = list(enumerate(["a.test", "bücher.test", "", "例え.test", "z.test"], 1))
    assert list(zip(read, read, strict=True)) == list(zip(wanted, wanted, strict=True))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_large_file_is_not_held_in_memory(encoding):
    file = io.BytesIO((f"shop.test # {'x' * 1000}\r\n" * 10_000).encode(encoding))
    tracemalloc.start()
    try:
        count = sum(1 for _ in Lines(file))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert count == 10_000 and peak < 3 << 20
