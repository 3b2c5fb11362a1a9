"""A token, and the three forms in which an owner can publish it."""

import secrets
from typing import NamedTuple


def new_token() -> str:
    return secrets.token_hex(16)


class Proof(NamedTuple):
    """What the owner of `host`, a normalized name, must publish."""

    host: str
    token: str
    brand: str = "service"

    @property
    def txt_label(self) -> str:
        return f"_{self.brand}-verify"

    @property
    def txt_host(self) -> str:
        return f"{self.txt_label}.{self.host}"

    @property
    def value_prefix(self) -> str:
        return f"{self.brand}-verify="

    @property
    def txt_value(self) -> str:
        """Also the content of the file."""
        return self.value_prefix + self.token

    @property
    def file_path(self) -> str:
        return f"/.well-known/{self.brand}-verify-{self.token}.txt"

    @property
    def meta_name(self) -> str:
        return f"{self.brand}-verification"

    @property
    def meta_tag(self) -> str:
        return f'<meta name="{self.meta_name}" content="{self.token}">'

    def txt_name_in(self, zone: str) -> str:
        """The record's name relative to `zone`, as most DNS consoles want it."""
        return self.txt_host.removesuffix(f".{zone}")
