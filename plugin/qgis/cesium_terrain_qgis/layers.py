"""Terrain as raster layers."""

from __future__ import annotations

from pathlib import Path, PurePosixPath

from osgeo import gdal
from qgis.core import QgsMapLayer, QgsProject, QgsRasterDataProvider, QgsRasterLayer, QgsRasterPipe

import cesium_terrain

from . import servers

_IS_TERRAIN = "cesium_terrain/terrain"


def name_and_options(layer: QgsRasterLayer) -> tuple[str, dict[str, str]]:
    """Return how GDAL opens a layer."""
    name, *options = layer.source().split("|option:")
    return name, dict(option.split("=", 1) for option in options)


def source_of(name: str, options: list[tuple[str, str]]) -> str:
    return "".join([name, *(f"|option:{key}={value}" for key, value in options)])


def is_tileset(name: str) -> bool:
    # In a recent GDAL, a driver that is the only one allowed is forced, and claims anything.
    driver = gdal.IdentifyDriverEx(name, gdal.OF_RASTER, ["CesiumTerrain", "TerrainShade"])
    is_ours = driver is not None and driver.ShortName == "CesiumTerrain"
    return is_ours and not name.endswith(":water_mask")


def is_terrain(layer: QgsMapLayer | None) -> bool:
    return layer is not None and layer.isValid() and bool(layer.customProperty(_IS_TERRAIN))


def resample_in_provider(layer: QgsRasterLayer, zoomed_out: object) -> None:
    """Let the driver fill the screen's pixels, instead of QGIS enlarging the raster's."""
    provider = layer.dataProvider()
    provider.setZoomedInResamplingMethod(QgsRasterDataProvider.ResamplingMethod.Bilinear)
    provider.setZoomedOutResamplingMethod(zoomed_out)
    layer.setResamplingStage(QgsRasterPipe.ResamplingStage.Provider)


def set_up_if_terrain(layer: QgsMapLayer) -> None:
    """Give a new terrain layer its settings, however it came. What the user changes later stays."""
    is_new = layer.isValid() and layer.providerType() == "gdal" and not is_terrain(layer)
    name = name_and_options(layer)[0] if is_new else ""
    # Asking GDAL about any other layer on a server would cost requests.
    is_far = "://" in name and not name.lower().endswith(("layer.json", ".terrain"))
    if not is_new or (is_far and not name.startswith("CesiumTerrain:")) or not is_tileset(name):
        return
    layer.setCustomProperty(_IS_TERRAIN, True)
    resample_in_provider(layer, QgsRasterDataProvider.ResamplingMethod.Nearest)
    if hasattr(layer.elevationProperties(), "setEnabled"):  # From QGIS 3.26.
        layer.elevationProperties().setEnabled(True)
    if layer.name() == "layer":
        layer.setName(title_of(name))


def title_of(name: str) -> str:
    address = servers.address_in(name)
    path = PurePosixPath(address) if address else Path(name)
    return (path.parent if path.name.lower() == "layer.json" else path).name


def add_terrain(typed: str, token: str = "", header: str = "") -> QgsRasterLayer:
    """Add a folder, file, URL or ion asset to the project.

    Raises:
        RuntimeError: It cannot be opened, or its secrets cannot be stored.
    """
    name = typed.strip().strip('"')
    if address := servers.address_in(name):
        address, secrets = servers.split_secrets(address, token.strip(), header.strip())
        name = f"CesiumTerrain:{address}"
        if secrets:
            servers.set_secrets(address, secrets)
        else:
            servers.apply_secrets(name)
    else:
        path = Path(name).expanduser()
        name = f"/vsizip/{path}" if path.suffix.lower() == ".zip" else str(path)

    layer = QgsRasterLayer(name, title_of(name), "gdal")
    set_up_if_terrain(layer)
    if not is_terrain(layer):
        cesium_terrain.open_terrain(name)  # For the driver's reason, which QGIS does not pass on.
        raise RuntimeError(f"{name}: QGIS does not take it for terrain; name its layer.json")
    if address:
        servers.save(address, secrets)
    QgsProject.instance().addMapLayer(layer)
    return layer
