"""The proxy that the person's settings give for a download."""

from __future__ import annotations

from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass


def proxy_for(url: str) -> str | None:
    """Chosen here, since httpx fails on settings that do not apply, such as an IPv6 range in NO_PROXY."""
    target, proxies = urlsplit(url), getproxies()
    proxy = proxies.get(target.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(target.netloc):
        return None
    kind, _, address = proxy.rpartition("://")
    # GNOME writes socks://, and curl takes a bare host.
    return f"{ {'socks': 'socks5', '': 'http'}.get(kind.lower(), kind) }://{address}"
