"""Images of every usual kind keep their colours on the ground."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from osgeo import gdal

from support.scenes import draw, write_dem

COLOURS = np.array([[40, 120, 60], [0, 80, 255], [0, 0, 0]])
BARE = [255, 0, 255]
RGB = [gdal.GCI_RedBand, gdal.GCI_GreenBand, gdal.GCI_BlueBand]


@pytest.mark.parametrize(
    ("values", "kind", "meanings", "nodata", "last"),
    [
        (COLOURS * 257, gdal.GDT_UInt16, RGB, None, [0, 0, 0]),
        (COLOURS * 16, gdal.GDT_UInt16, RGB, 0, BARE),
        (COLOURS, gdal.GDT_Byte, RGB, 0, BARE),
        (COLOURS[:, ::-1], gdal.GDT_Byte, RGB[::-1], None, [0, 0, 0]),
        (np.c_[COLOURS, [9] * 3, [255, 255, 0]], gdal.GDT_Byte, [*RGB, 0, gdal.GCI_AlphaBand], None, BARE),
    ],
    ids=["16 bits", "12 bits", "nodata", "BGR", "infrared and alpha"],
)  # fmt: skip
def test_three_patches(tmp_path, capfd, values, kind, meanings, nodata, last):
    dem = write_dem(tmp_path / "dem.tif", np.zeros((10, 30)))
    image = gdal.Translate(
        "", str(dem), format="MEM", outputType=kind, bandList=[1] * len(meanings)
    )
    for number, meaning in enumerate(meanings, 1):
        band = image.GetRasterBand(number)
        band.WriteArray(np.tile(values[:, number - 1].repeat(10), (10, 1)))
        band.SetColorInterpretation(meaning)
    gdal.Translate(str(tmp_path / "image.tif"), image, noData=nodata)
    picture = draw(
        dem, "picture", DRAPE=tmp_path / "image.tif", TINT="#f0f", INTENSITY=0, AMBIENT=1
    )
    assert_allclose(picture[:3, 5, 5::10].T, [*COLOURS[:2], last], atol=1)
    assert capfd.readouterr().err == ""
