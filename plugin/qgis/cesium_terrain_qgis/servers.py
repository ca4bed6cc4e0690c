"""The servers that the user has added, and their secrets.

A layer's source holds only the address. The secrets are filed under that address in QGIS's
authentication store, and given to GDAL for that address alone, so a project cannot send them
elsewhere.
"""

from __future__ import annotations

import hashlib
import json
import re
from urllib.parse import unquote, urlsplit

from osgeo import gdal
from qgis.core import QgsApplication, QgsSettings

_SETTING = "cesium_terrain/servers"
_ADDRESS = re.compile(r"(?:\w+:)*?(https?://[^|]+|ion:\d+)", re.IGNORECASE)
_prefixes_in_use: set[str] = set()


def address_in(source: str) -> str | None:
    """Return the URL or ion asset in a dataset's name, behind any drivers' prefixes."""
    found = _ADDRESS.match(source)
    return found[1] if found else None


def split_secrets(address: str, token: str = "", header: str = "") -> tuple[str, dict[str, str]]:
    """Return the address without its query and password, and all secrets as GDAL's settings."""
    secrets = {"CESIUM_TERRAIN_TOKEN": token, "GDAL_HTTP_HEADERS": header and f"{header}\n"}
    url = urlsplit(address)
    if url.netloc:
        user, _, host = url.netloc.rpartition("@")
        secrets |= {"CESIUM_TERRAIN_QUERY": url.query, "GDAL_HTTP_USERPWD": unquote(user)}
        address = f"{url.scheme}://{host}{url.path}"
    return address.lower() if not url.netloc else address, {k: v for k, v in secrets.items() if v}


def saved() -> list[str]:
    return list(json.loads(QgsSettings().value(_SETTING, "[]")))


def _key(address: str) -> str:
    return f"cesium_terrain/{hashlib.sha256(address.rstrip('/').encode()).hexdigest()}"


def save(address: str, secrets: dict[str, str]) -> None:
    """Remember a server. Without new secrets, any that it has are kept."""
    store = QgsApplication.authManager()
    if secrets and not store.storeAuthSetting(_key(address), json.dumps(secrets), True):
        raise RuntimeError("QGIS's authentication store needs its master password to keep a token")
    QgsSettings().setValue(_SETTING, json.dumps(sorted({*saved(), address})))


def forget(address: str) -> None:
    set_secrets(address, {})
    QgsApplication.authManager().removeAuthSetting(_key(address))
    QgsSettings().setValue(_SETTING, json.dumps([a for a in saved() if a != address]))


def set_secrets(address: str, secrets: dict[str, str]) -> None:
    """Give GDAL these secrets, and no others, for an address until QGIS ends."""
    prefix = address.rstrip("/") + "/"
    if prefix in _prefixes_in_use:
        _prefixes_in_use.remove(prefix)
        gdal.ClearPathSpecificOptions(prefix)
    for name, value in secrets.items():
        gdal.SetPathSpecificOption(prefix, name, value)
        _prefixes_in_use.add(prefix)


def apply_secrets(source: str) -> str:
    """Give GDAL what is stored for a dataset's name, if anything, and return that name."""
    address = address_in(source)
    store = QgsApplication.authManager()
    if address and store.existsAuthSetting(_key(address)):
        set_secrets(address, json.loads(store.authSetting(_key(address), "{}", True) or "{}"))
    return source


def clear_secrets() -> None:
    for prefix in list(_prefixes_in_use):
        set_secrets(prefix, {})
