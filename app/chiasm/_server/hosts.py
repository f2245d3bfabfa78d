"""The names by which a client may address the server, as its Host header spells them."""

import re
from contextlib import suppress
from ipaddress import IPv6Address
from urllib.parse import urlsplit

from chiasm.base.errors import InputError

_NAME = re.compile(r"[a-z0-9_.-]+")


def host_spellings(given: str) -> list[str]:
    """From a name, an address or a URL. The port is dropped, since the check ignores it."""
    if "*" in given:
        raise InputError(f"{given} is a pattern. Give each host's name in full.")
    with suppress(ValueError):
        return _ipv6_spellings(given)
    with suppress(ValueError):
        url = urlsplit(given if "://" in given else f"//{given}")
        name, _ = url.hostname or "", url.port  # Reading the port checks it.
        if ":" in name:
            return _ipv6_spellings(name)
        if url.path in ("", "/") and _NAME.fullmatch(name := name.encode("idna").decode()):
            return [name]
    raise InputError(
        f"{given!r} is not a host's name or address. Give one such as box, 10.0.0.5 or fe80::1."
    )


def _ipv6_spellings(text: str) -> list[str]:
    """Clients leave out the zone, and browsers also shorten the address."""
    address = text.partition("%")[0]
    return [f"[{address}]", f"[{IPv6Address(address)}]"]
