"""The ways in which a DNS query can fail to get a usable reply, and how each is worded."""

from enum import Enum


class Fault(Enum):
    """Each value completes a sentence that begins with a server's name."""

    # It was not asked.
    FORBIDDEN = "has a private address, which we do not contact"
    NO_ADDRESS = "has no address"
    NO_ROUTE = "has no route from here"
    NO_SOCKET = "was not asked: too many files are open here, or memory is short"
    KNOWN_SILENT = "has stopped answering"

    # No whole reply came.
    TIMED_OUT = "timed out"
    PORT_CLOSED = "refused the connection"
    ABANDONED = "was not waited for"
    TRUNCATED = "cut its answer short, and did not give all of it over TCP"
    MALFORMED = "sent a malformed reply"

    # It replied with an error code.
    FORMERR = "rejected the query"
    SERVFAIL = "reported a failure"
    REFUSED = "refused to answer"
    YXDOMAIN = "has a DNAME record that makes the name too long"
    OTHER_RCODE = "sent an unexpected error code"

    # It replied, but is not what we took it for.
    LAME = "does not serve this zone"
    NO_AA_BIT = "answers without the flag that marks an answer as authoritative (AA)"
    RECURSIVE = "answers as a resolver, not with authority"
    NO_RECURSION = "does not resolve names for us"
    DENIES_ROOT = "denies that the root zone exists, so its other denials mean nothing"

    def __str__(self) -> str:
        return self.value
