"""A level site at 47° N with towers 20 m square, in each sort of layer that QGIS has.

At noon on the equinox, a tower of 30 m shades the ground 20 m to its north, and one of 10 m does not.
"""

import numpy as np
import processing
from osgeo import gdal
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsField,
    QgsGeometry,
    QgsProject,
    QgsRasterLayer,
    QgsRectangle,
    QgsVectorFileWriter,
    QgsVectorLayer,
    QgsVectorLayerJoinInfo,
)
from qgis.PyQt.QtCore import QDate, QVariant
from qgis.utils import iface

from qgis_plugin.helpers import render
from support.scenes import NORTH, UTM, WEST, write_dem

CRS = f"EPSG:{UTM}"
SITE = QgsRectangle(WEST, NORTH - 200, WEST + 200, NORTH)
PLOTS = [20, 80, 140]


def add_dem(folder, epsg=UTM):
    """It lies at the site, whatever its file says."""
    layer = QgsRasterLayer(
        str(write_dem(folder / "dem.tif", np.zeros((200, 200)), epsg=epsg)), "dem"
    )
    layer.setCrs(QgsCoordinateReferenceSystem(CRS))
    return QgsProject.instance().addMapLayer(layer)


def tower(layer, plot, height=30):
    feature = QgsFeature(layer.fields())
    outline = QgsRectangle(WEST + plot, NORTH - 120, WEST + plot + 20, NORTH - 100)
    feature.setGeometry(QgsGeometry.fromRect(outline))
    feature["plot"] = plot
    feature[feature.fields().names()[-1]] = height
    return feature


def add_towers(path, plots, height=30, field="metres", crs=CRS):
    """Without a path, it is a scratch layer."""
    layer = QgsVectorLayer(
        f"Polygon?crs={crs}&field=plot:integer&field={field}:double", "towers", "memory"
    )
    layer.dataProvider().addFeatures([tower(layer, plot, height) for plot in plots])
    if path:
        options = QgsVectorFileWriter.SaveVectorOptions()
        options.driverName = QgsVectorFileWriter.driverForExtension(path.suffix)
        context = QgsProject.instance().transformContext()
        QgsVectorFileWriter.writeAsVectorFormatV3(layer, str(path), context, options)
        layer = QgsVectorLayer(str(path), path.stem)
    return QgsProject.instance().addMapLayer(layer)


def scratch(folder):
    return add_towers(None, [20, 140])


def filtered(folder, name="towers.gpkg", where='"plot" <> 80'):
    layer = add_towers(folder / name, PLOTS)
    assert layer.setSubsetString(where)
    return layer


def filtered_shapefile(folder):
    return filtered(folder, "towers.shp")


def filtered_with_bars(folder):
    return filtered(folder, where="plot || 'é' <> '80é'")


def edited(folder):
    layer = add_towers(folder / "towers.gpkg", [20, 80])
    layer.startEditing()
    layer.deleteFeature(2)
    layer.addFeature(tower(layer, 140))
    return layer


def virtual_field(folder):
    layer = add_towers(folder / "towers.gpkg", [20, 140], 10, "third")
    layer.addExpressionField("third * 3", QgsField("metres", QVariant.Double))
    return layer


def joined_field(folder):
    layer = add_towers(folder / "towers.gpkg", [20, 140], 1, "other")
    join = QgsVectorLayerJoinInfo()
    join.setJoinLayer(add_towers(folder / "table.gpkg", PLOTS))
    join.setJoinFieldName("plot")
    join.setTargetFieldName("plot")
    join.setJoinFieldNamesSubset(["metres"])
    join.setPrefix("")
    assert layer.addJoin(join)
    return layer


def assigned_crs(folder):
    layer = add_towers(folder / "towers.gpkg", [20, 140], crs="EPSG:32610")
    layer.setCrs(QgsCoordinateReferenceSystem(CRS))
    return layer


def delimited_text(folder):
    rows = [f"{f.geometry().asWkt()};30\n" for f in scratch(folder).getFeatures()]
    (folder / "towers.txt").write_text("".join(["shape;metres\n", *rows]))
    uri = f"{(folder / 'towers.txt').as_uri()}?delimiter=;&wktField=shape&crs={CRS}"
    return QgsProject.instance().addMapLayer(QgsVectorLayer(uri, "text", "delimitedtext"))


# Each shows towers whose "metres" are 30 on the plots 20 and 140.
SORTS = [
    scratch,
    filtered,
    filtered_shapefile,
    filtered_with_bars,
    edited,
    virtual_field,
    joined_field,
    assigned_crs,
    delimited_text,
]


def run_over_site(name, folder, run=processing.run, feedback=None, **values):
    grid = {"EXTENT": SITE, "CRS": CRS, "RESOLUTION": 1, "OUTPUT": str(folder / f"{name}.tif")}
    return run(f"cesiumterrain:{name}", grid | values, feedback=feedback)["OUTPUT"]


def plots_in_shadow(folder, **values):
    sun = {} if "TIME" in values else {"AZIMUTH": 180, "ALTITUDE": 43}
    output = run_over_site("shade", folder, LAYER="shadow", **sun, **values)
    row = gdal.Open(output).ReadAsArray()[80]
    return [plot for plot in PLOTS if row[plot + 10] == 1]


def add_shaded(panel, dem, buildings, field="metres", minutes=12 * 60 + 30):
    panel.terrain.setLayer(dem)
    panel.buildings.setLayer(buildings)
    panel.height_field.setField(field)
    panel.moment.setDate(QDate(2027, 3, 20))
    panel.offset.setValue(1)
    panel.minutes.setValue(minutes)
    panel.add_button.click()
    return iface.activeLayer()


def plots_drawn_dark(layer):
    picture = render(layer, SITE, 200)[..., :3].mean(axis=2)
    return [plot for plot in PLOTS if picture[80, plot + 10] < 0.9 * picture[123, plot + 10]]
