"""What the plugin gives to QGIS's own tools."""

import numpy as np
import processing
import pytest
import qgis.core
from osgeo import gdal
from qgis.core import QgsApplication, QgsLineString, QgsPoint, QgsRasterPipe
from qgis.utils import iface

from qgis_plugin.helpers import degrees
from qgis_plugin.towers import add_dem


def test_gdals_programs_read_terrain(ridge, tmp_path):
    values = {"INPUT": str(ridge / "layer.json"), "OUTPUT": str(tmp_path / "copy.tif")}
    assert gdal.Open(processing.run("gdal:translate", values)["OUTPUT"]).ReadAsArray().max() == 180


def test_another_raster_is_left_as_it_is(tmp_path):
    assert add_dem(tmp_path).resamplingStage() == QgsRasterPipe.ResamplingStage.ResampleFilter


def test_algorithms_have_help_and_tags():
    algorithms = QgsApplication.processingRegistry().providerById("cesiumterrain").algorithms()
    assert len(algorithms) == 13
    for algorithm in algorithms:
        assert algorithm.shortHelpString().startswith(algorithm.shortDescription())
        assert len(algorithm.tags()) > 2
        assert all(parameter.help() for parameter in algorithm.parameterDefinitions())


@pytest.mark.skipif(
    not hasattr(QgsApplication, "profileSourceRegistry"), reason="Needs QGIS 3.38's profiles"
)
def test_a_profile_follows_the_triangles(project, ridge):
    layer = iface.addRasterLayer(str(ridge), "ridge")
    (west, row), (east, _) = degrees(8, 10), degrees(12, 10)
    request = qgis.core.QgsProfileRequest(QgsLineString([QgsPoint(west, row), QgsPoint(east, row)]))
    request.setCrs(layer.crs())
    request.setStepDistance((east - west) / 100)
    (source,) = QgsApplication.profileSourceRegistry().profileSources()
    generator = source.createProfileGenerator(request)
    assert generator.generateProfile()
    profile = generator.takeResults().distanceToHeightMap()
    cells = np.array(list(profile)) / (east - west) * 4
    assert len(cells) > 90
    expected = np.interp(cells, [1, 2, 3], [100, 180, 100])
    np.testing.assert_allclose(list(profile.values()), expected, atol=0.25)

    project.layerTreeRoot().findLayer(layer.id()).setItemVisibilityChecked(False)
    assert source.createProfileGenerator(request) is None
    project.clear()
    assert QgsApplication.profileSourceRegistry().profileSources() == []
