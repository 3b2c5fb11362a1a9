"""Words the ways in which a connection fails, with advice where the cause is particular."""

import errno
import os
import ssl

from domainproof.net import shortages
from domainproof.net.errors import FailureKind, NetworkError

NOT_THE_SITE = "Nothing needs to change on the site."
_MODERN_TLS = "turn on TLS 1.2 or 1.3 with current ciphers (ECDHE)"
# OpenSSL's reasons for a server that offers nothing we accept.
_OUTDATED_TLS = {
    "UNSUPPORTED_PROTOCOL",
    "TLSV1_ALERT_PROTOCOL_VERSION",
    "TLSV1_ALERT_INSUFFICIENT_SECURITY",
    "UNSAFE_LEGACY_RENEGOTIATION_DISABLED",
    "DH_KEY_TOO_SMALL",
    "WRONG_SIGNATURE_TYPE",
    "WRONG_CIPHER_RETURNED",
}
_NOT_TLS = {"WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE", "PACKET_LENGTH_TOO_LONG"}


class HttpError(NetworkError):
    """`advice` replaces the usual advice for this kind of failure."""

    def __init__(self, kind: FailureKind, message: str, advice: str = "") -> None:
        super().__init__(kind, message)
        self.advice = advice


def socket_fault(error: OSError, peer: str, *, was_connected: bool) -> HttpError:
    if isinstance(error, ssl.SSLCertVerificationError):
        cause = getattr(error, "verify_message", "none can be, for such a name").rstrip(".")
        return HttpError("tls_failed", f"The certificate of {peer} is not valid: {cause}.")
    if isinstance(error, ssl.SSLError):
        reason = getattr(error, "reason", None) or "it hung up"
        message = f"No secure connection to {peer} could be made: {reason.replace('_', ' ').lower()}."
        return HttpError("tls_failed", message, _handshake_advice(reason))
    cause = os.strerror(error.errno).lower() if error.errno else "no reason given"
    if shortages.note(error) or error.errno == errno.EADDRNOTAVAIL:
        message = f"The verifier itself could not open a connection: {cause}."
        return HttpError("connect_failed", message, NOT_THE_SITE)
    verb = "broke" if was_connected else "failed"
    return HttpError("connect_failed", f"The connection to {peer} {verb}: {cause}.")


def _handshake_advice(reason: str) -> str:
    if reason in _OUTDATED_TLS:
        return f"The server offers only outdated TLS versions or ciphers. Ask its host to {_MODERN_TLS}."
    if reason in _NOT_TLS:
        return "The server does not speak TLS on this port. Ask its host to turn HTTPS on."
    # Servers refuse an unknown name and our list of ciphers with the same alert, or just hang up.
    return (
        "Either HTTPS is not set up for this name, or the server offers only outdated TLS versions or "
        f"ciphers. Ask its host to set it up, and to {_MODERN_TLS}."
    )
