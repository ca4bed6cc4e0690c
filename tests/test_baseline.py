"""The AVX2 and the baseline clones of each VECTORIZED function give the same bits.

The same programs run twice: on this processor, and in QEMU as one without AVX, where the loader
must choose the baseline clones, and any AVX2 instruction would end the program.
"""

import platform
import shutil
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal

from support.rasters import run
from support.requirements import require
from support.scenes import hills, write_dem
from support.writing import contents, write

pytestmark = pytest.mark.skipif(
    (platform.system(), platform.machine()) != ("Linux", "x86_64"), reason="has no clones"
)
WITHOUT_AVX = ["qemu-x86_64", "-cpu", "Nehalem"]
TOWN = "--buildings {sample}/buildings.geojson"
SHADE = f"cesium-terrain shade {{sample}} {{out}}.tif {TOWN} --resolution 6"
COMMANDS = {
    "read heightmaps": "gdal_translate -ot Float64 -oo LEVEL=13 -oo OVERSAMPLE=3 {sample} {out}.tif",
    "read meshes": "gdal_translate -ot Float64 -oo OVERSAMPLE=2 {meshes} {out}.tif",
    "write heightmaps": "gdal_translate -of CesiumTerrain {dem} {out}",
    "write meshes": "gdal_translate -of CesiumTerrain -co FORMAT=MESH -co NORMALS=YES {dem} {out}",
    "picture": f"{SHADE} --altitude 20 --material glossy",
    "hillshade": "cesium-terrain shade {dem} {out}.tif --layer hillshade --shadows --altitude 10",
    "sun hours": f"{SHADE} --layer sun-hours --time 2027-03-20 --step 120",
    "view": f"cesium-terrain view {{sample}} {{out}}.tif {TOWN} --size 203x151 --altitude 20",
}


@pytest.fixture(scope="module")
def inputs(tmp_path_factory, sample_tiles):
    require(shutil.which(WITHOUT_AVX[0]), "qemu-user")
    require("avx2" in Path("/proc/cpuinfo").read_text(), "a processor with AVX2")
    module = gdal.GetDriverByName("CesiumTerrain").GetMetadataItem("PATH", "MODULE")
    for program in (module, shutil.which("cesium-terrain")):
        require(".avx2" in run("nm", program).stdout, "a build by GCC, which has the clones")
    folder = tmp_path_factory.mktemp("inputs")
    heights = hills(157, 300) + np.random.default_rng(1).random((157, 157))
    heights[40:47, 60:71] = -9999
    dem = write_dem(folder / "dem.tif", heights, step=20, nodata=-9999)
    meshes = write(dem, folder / "meshes", FORMAT="MESH")
    return {"sample": sample_tiles, "dem": dem, "meshes": meshes}


@pytest.mark.parametrize("job", COMMANDS)
def test_both_clones_give_the_same_bytes(job, inputs, tmp_path, monkeypatch):
    # The C library has clones too, whose sines may differ in the last bit. Both runs take the same.
    monkeypatch.setenv("GLIBC_TUNABLES", "glibc.cpu.hwcaps=-AVX,-AVX2,-FMA,-FMA4")
    results = []
    for name, emulator in [("avx2", []), ("baseline", WITHOUT_AVX)]:
        (folder := tmp_path / name).mkdir()
        program, *words = (w.format(**inputs, out=folder / "out") for w in COMMANDS[job].split())
        run(*emulator, shutil.which(program), *words)
        results.append(contents(folder))
    assert sum(map(len, results[0].values())) > 10_000
    assert [name for name in results[0] if results[0][name] != results[1].get(name)] == []
