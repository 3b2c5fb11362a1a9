from tests.support.website import Reply

LIST = "/console/webhooks"


async def test_a_test_event_goes_to_the_edited_url_and_keeps_it(owner, web, receiver):
    page = await owner.press(LIST, "Add endpoint", url=receiver.url)

    refused = await owner.press(page, "Send test event", url="ftp://a.test")
    assert refused.refusal and not receiver.requests

    page = await owner.press(page, "Send test event", url=web.url("/edited"))
    assert [request.path for request in receiver.requests] == ["/edited"]
    assert page.html.select_one("[name=url]")["value"] == web.url("/edited")


async def test_a_doubled_url_is_pointed_out(owner, receiver):
    pages = [await owner.press(LIST, "Add endpoint", url=receiver.url) for _ in range(2)]

    assert ["has the same URL" in page.text() for page in pages] == [False, True]


async def test_a_redirect_is_explained(owner, receiver):
    receiver.reply = Reply("", 308)

    page = await owner.press(await owner.press(LIST, "Add endpoint", url=receiver.url), "Send test event")

    for place in ("#flash", "details"):
        assert "308 Permanent Redirect. We follow no redirect" in page.text(place)
