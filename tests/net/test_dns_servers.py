from domainproof.net.dns_servers import IS_BULK, MAX_IN_FLIGHT, Query, Server
from domainproof.net.dns_wire import DIRECT


async def test_bulk_queries_wait_behind_others_and_hasty_ones_come_last():
    server = Server(("127.0.0.1", 53))

    def ask(question, *, bulk=True, hasty=False):
        IS_BULK.set(bulk)
        server.admit(query := Query(server, question, DIRECT, hasty))
        return query

    sent = [ask(b"") for _ in range(MAX_IN_FLIGHT)]
    ask(b"hasty", hasty=True)
    ask(b"bulk")
    ask(b"named", bulk=False)

    assert [server.release(query).question for query in sent[:3]] == [b"named", b"bulk", b"hasty"]
