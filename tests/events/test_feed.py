from domainproof.events.feed import KEPT, count_unread, list_notifications, mark_read, notify


async def post(ctx, org_id, *messages):
    await ctx.db.write(lambda tx: [notify(tx, ctx.clock.now(), org_id, "test", text) for text in messages])


async def test_marking_read_spares_newer_entries_and_other_organizations(ctx, admin, rival):
    await post(ctx, rival.org_id, "theirs")
    await post(ctx, admin.org_id, "first", "second")
    seen = (await list_notifications(ctx, admin)).items
    await post(ctx, admin.org_id, "third")

    assert await mark_read(ctx, admin, through=seen[0].id) == 2

    assert [entry.message for entry in (await list_notifications(ctx, admin, unread=True)).items] == ["third"]
    assert await mark_read(ctx, admin) == 1
    assert (await count_unread(ctx, admin), await count_unread(ctx, rival)) == (0, 1)


async def test_each_feed_keeps_its_newest_entries(ctx, admin, rival):
    await post(ctx, rival.org_id, "remote\0\x1b[2Jtext")
    await post(ctx, admin.org_id, *map(str, range(KEPT + 2)))

    kept = [entry.message for entry in (await list_notifications(ctx, admin)).items]
    assert kept == [str(number) for number in range(KEPT + 1, 1, -1)]
    assert [entry.message for entry in (await list_notifications(ctx, rival)).items] == [
        r"remote\x00\x1b[2Jtext"
    ]
