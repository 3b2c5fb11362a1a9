import httpcore
import pytest
from hypothesis import given
from hypothesis import strategies as st

from domainproof.net.http.replies import BadReplyError, ReplyStream

OK = b"HTTP/1.1 200 OK\r\n"
SIZED = b"Content-Length: 5\r\n\r\nhello, and more"
CHUNKS = b"\r\n5\r\nhello\r\n0\r\n\r\n"
CHUNKED = b"Transfer-Encoding: chunked\r\n"


async def read(data, step=1000):
    stream = ReplyStream(httpcore.AsyncMockStream([data[at : at + step] for at in range(0, len(data), step)]))
    stream.expect_reply(100)
    async with httpcore.AsyncHTTP11Connection(httpcore.Origin(b"http", b"shop.test", 80), stream) as http:
        return await http.request("GET", "http://shop.test/")


@pytest.mark.parametrize("step", [1, 1000])
@pytest.mark.parametrize(
    "reply",
    [
        OK + b"X-Frame-Options : DENY\r\n" + SIZED,
        OK + b"a stray line\r\n: no name\r\nBad Name: x\r\nCaf\xe9: x\r\n" + SIZED,
        OK + b" folded first\r\nX: a\r\n\tContent-Length: 2\r\n" + SIZED,
        OK + b"X: a\0b\x0cc\x01\xff\rY: d\r\n" + SIZED,
        OK + b"Content-Length : 5\r\n\r\nhello, and more",
        OK + b"content-length: 5, 5\r\n" + SIZED,
        OK + b"Transfer-Encoding: identity\r\n" + SIZED,
        OK + CHUNKED + CHUNKED.lower() + CHUNKS,
        OK + b"Transfer-Encoding: chunked, Chunked\r\nContent-Length: 2\r\n" + CHUNKS,
        b"HTTP/1.0 200\nContent-Length: 5\n\nhello",
        b"http/1.1  200\tOK\r\n" + SIZED,
        b"HTTP/2 200\r\n" + SIZED,
        b"\r\n\r\n" + OK + SIZED,
        b"\xef\xbb\xbf" + OK + SIZED,
        b"HTTP/1.1 103 Early Hints\r\nLink : <a>\r\n\r\n" + OK + b"X : y\r\n" + SIZED,
    ],
)
async def test_reads_what_a_browser_reads(reply, step):
    response = await read(reply, step)
    assert (response.status, response.content) == (200, b"hello")


@pytest.mark.parametrize(
    "header",
    [
        b"Content-Length : 6",
        b"Content-Length: 5, 6",
        b"Content-Length: -5",
        b"Transfer-Encoding: gzip, chunked",
    ],
)
async def test_refuses_a_reply_whose_length_is_in_doubt(header):
    with pytest.raises(BadReplyError, match="length of its reply in doubt"):
        await read(OK + header + b"\r\n" + SIZED)


@given(st.lists(st.binary(max_size=12).map(lambda line: b"x" + line.replace(b"\n", b""))), st.integers(1, 40))
async def test_no_other_line_changes_the_body(lines, step):
    assert (await read(OK + b"".join(line + b"\r\n" for line in lines) + SIZED, step)).content == b"hello"
