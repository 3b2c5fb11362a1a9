from domainproof.net.dns.servers import MAX_IN_FLIGHT, Query, Server
from domainproof.net.dns.wire import DIRECT
from domainproof.net.priority import PRIORITY, Priority


def query_of(server, priority, *, is_poll=False):
    PRIORITY.set(priority)
    return Query(server, b"", DIRECT, is_poll)


def filled(server):
    sent = [query_of(server, Priority.BACKGROUND) for _ in range(MAX_IN_FLIGHT)]
    assert all(map(server.admit, sent))
    return sent


async def test_queries_wait_by_priority_and_polls_come_last():
    server = Server(("127.0.0.1", 53))
    sent, waiting = filled(server), []
    for priority, is_poll in [
        (Priority.BACKGROUND, True),
        *((priority, False) for priority in reversed(Priority)),
    ]:
        waiting.append(query_of(server, priority, is_poll=is_poll))
        assert not server.admit(waiting[-1])

    assert [server.release(query) for query in sent[:4]] == waiting[::-1]


async def test_a_resolver_full_of_bulk_queries_has_room_that_only_pressing_ones_get():
    server = Server(("127.0.0.1", 53), is_resolver=True)
    sent = filled(server)
    assert not server.admit(bulk := query_of(server, Priority.BACKGROUND))

    assert server.admit(urgent := query_of(server, Priority.URGENT))

    assert server.release(urgent) is None
    assert server.release(sent[0]) is bulk
