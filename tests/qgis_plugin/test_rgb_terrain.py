import processing
import pytest
from qgis.core import QgsPointXY, QgsRasterLayer

from support import rgb


def test_a_dem_becomes_a_pmtiles_archive_that_opens_as_heights(project, tmp_path):
    dem, archive = rgb.plane_dem(tmp_path / "plane.tif"), str(tmp_path / "plane.pmtiles")
    processing.run("cesiumterrain:tile", {"SOURCES": [str(dem)], "OUTPUT": archive})
    layer = QgsRasterLayer(archive)
    height, _ = layer.dataProvider().sample(QgsPointXY(890_000, 5_940_000), 1)
    assert height == pytest.approx(rgb.plane(890_000, 5_940_000), abs=2)
