"""An SMTP server on loopback that keeps what it is sent."""

import email
import email.policy
import ssl

import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.support.programs import free_port


class MailServer:
    """`refusals` maps a recipient to the reply that they get. With TLS, it insists on `login`."""

    login = ("postmaster", "smtp secret")

    def __init__(self, folder, security="none"):
        self.envelopes = []
        self.refusals = {}
        self.ca_file = folder / "mail-ca.pem"
        self.settings = {"host": "127.0.0.1", "port": free_port(), "security": security}
        self.settings["sender"] = "Domain Proof <proof@example.com>"
        options = {}
        if security != "none":
            self.settings["username"], self.settings["password"] = self.login
            options = {"authenticator": self._authenticate, "auth_required": security == "starttls"}
            if security == "tls":
                options |= {"ssl_context": self._tls_context(), "auth_require_tls": False}
            else:
                options |= {"tls_context": self._tls_context(), "require_starttls": True}
        self._controller = Controller(
            self, "127.0.0.1", self.settings["port"], server_hostname="mail.test", **options
        )

    def __enter__(self):
        self._controller.start()
        return self

    def __exit__(self, *_):
        self._controller.stop()

    @property
    def messages(self):
        return [email.message_from_bytes(e.content, policy=email.policy.default) for e in self.envelopes]

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.refusals:
            return self.refusals[address]
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.envelopes.append(envelope)
        return "250 OK"

    def _authenticate(self, server, session, envelope, mechanism, given):
        return AuthResult(
            success=(given.login.decode(), given.password.decode()) == self.login, handled=False
        )

    def _tls_context(self):
        authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.cert_pem.write_to_path(self.ca_file)
        authority.issue_cert("127.0.0.1").configure_cert(context)
        return context
