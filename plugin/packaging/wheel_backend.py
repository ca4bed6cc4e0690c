"""Lets pip build the project, with nothing to download: CMake builds, and this zips the result.

The wheel is linked to the GDAL that it was built against, so it is for this machine or its like.
"""

import base64
import hashlib
import os
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from pathlib import Path

import tomllib

PROJECT = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
STEM = f"{PROJECT['name'].replace('-', '_')}-{PROJECT['version']}"
TAG = "py3-none-" + sysconfig.get_platform().replace("-", "_").replace(".", "_")


def _compile(build: Path) -> None:
    # A virtual environment has no GDAL of its own, but the Python that it was made from may.
    prefix = f"-DCMAKE_PREFIX_PATH={sys.base_prefix};{Path(sys.base_prefix, 'Library')}"
    settings = ["-DBUILD_TESTING=OFF", "-DCMAKE_UNITY_BUILD=ON", prefix]
    try:
        subprocess.run(["cmake", "-S", ".", "-B", build, *settings], check=True)
    except (FileNotFoundError, subprocess.CalledProcessError):
        sys.exit("Building needs CMake, a compiler and the libraries in docs/install.md.")
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(os.cpu_count())
    subprocess.run(["cmake", "--build", build, "--config", "Release", "-j", jobs], check=True)


def _descriptions() -> dict[str, str]:
    metadata = [
        "Metadata-Version: 2.1",
        f"Name: {PROJECT['name']}",
        f"Version: {PROJECT['version']}",
        f"Summary: {PROJECT['description']}",
        f"Requires-Python: {PROJECT['requires-python']}",
        *(f"Requires-Dist: {name}" for name in PROJECT["dependencies"]),
    ]
    return {
        "METADATA": "\n".join(metadata) + "\n",
        "WHEEL": f"Wheel-Version: 1.0\nGenerator: {__name__}\nRoot-Is-Purelib: false\nTag: {TAG}\n",
        "LICENSE": Path("LICENSE").read_text(encoding="utf-8"),
    }


def _record(wheel: zipfile.ZipFile, name: str) -> str:
    content = wheel.read(name)
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
    return f"{name},sha256={digest},{len(content)}\n"


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    """The hook of PEP 517."""
    path = Path(wheel_directory, f"{STEM}-{TAG}.whl")
    with tempfile.TemporaryDirectory() as folder:
        build = Path(folder)
        _compile(build)
        places = {"python": "", "bin": f"{STEM}.data/scripts/"}
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as wheel:
            for part, place in places.items():
                for file in filter(Path.is_file, sorted((build / part).rglob("*"))):
                    wheel.write(file, place + file.relative_to(build / part).as_posix())
            for name, text in _descriptions().items():
                wheel.writestr(f"{STEM}.dist-info/{name}", text)
            record = "".join(_record(wheel, name) for name in wheel.namelist())
            wheel.writestr(f"{STEM}.dist-info/RECORD", f"{record}{STEM}.dist-info/RECORD,,\n")
    return path.name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    """The hook of PEP 517. It packs the last commit."""
    path = Path(sdist_directory, f"{STEM}.tar.gz")
    metadata = f"--add-virtual-file={STEM}/PKG-INFO:{_descriptions()['METADATA']}"
    subprocess.run(
        ["git", "archive", metadata, f"--prefix={STEM}/", "-o", path, "HEAD"], check=True
    )
    return path.name
