"""Calls for mypy, which `./run lint` gives it. They are never run.

Each wrong call carries a `type: ignore`, and strict mypy fails on one that is not needed.
"""

from datetime import date
from pathlib import Path

from cesium_terrain import check, drape, open_terrain, sample, shade, view, write_tileset
from cesium_terrain.options import ShadeOptions


def right() -> None:
    shade("dem.tif", layer="sun-hours", time=date(2027, 6, 21), step=5, extent=(0, 0, 9.5, 9))
    scene: ShadeOptions = {"buildings": [Path("a.gpkg")], "terrain_option": {"level": 13}}
    shade("tiles", as_dataset=True, **scene)
    shade("tiles", "day.gif", time=date(2027, 6, 21), figure=True).summary.strip()
    view("tiles", size=(800, 450), layer="sky-view").mean()
    write_tileset("dem.tif", "tiles", format="mesh", maxzoom=12, normals=True)
    drape("dem.tif", "in.csv", "out.csv", x_column="east", overwrite=True)
    check("tiles", scheme="slippyMap", header=["Name: value"])


def misspelt_keywords() -> None:
    shade("dem.tif", azimut=180)  # type: ignore[call-overload]
    view("dem.tif", pich=-20)  # type: ignore[call-overload]
    write_tileset("dem.tif", "tiles", max_zoom=12)  # type: ignore[call-arg]
    drape("tiles", "in.csv", "out.csv", feild="z")  # type: ignore[call-arg]
    sample("tiles", 7, 46, levle=12)  # type: ignore[call-arg]
    check("tiles", tokn="secret")  # type: ignore[call-arg]


def wrong_choices_and_types() -> None:
    shade("dem.tif", layer="shade")  # type: ignore[call-overload]
    shade("dem.tif", azimuth="south")  # type: ignore[call-overload]
    write_tileset("dem.tif", "tiles", format="tin")  # type: ignore[arg-type]
    open_terrain("tiles", level=1.5)  # type: ignore[arg-type]
