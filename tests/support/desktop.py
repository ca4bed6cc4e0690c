"""Runs Python inside the QGIS desktop program, as a new user, on a virtual screen."""

import os
import subprocess
from pathlib import Path

TESTS = Path(__file__).parents[1]
PLUGIN = "cesium_terrain_qgis"
MASTER_PASSWORD = "the master password"

# No news, fonts or updates, so that QGIS asks nothing of the network; and no question about layers
# in the temporary folder.
SETTINGS = """
[auth]
use_password_helper=false
[core]
NewsFeed\\httpsfeedqgisorg\\disabled=true
[app]
askToSaveMemoryLayers=false
news-feed\\items\\httpsfeedqgisorg\\disabled=true
plugin_installer\\checkOnStart=false
[fonts]
downloadMissingFonts=false
[plugin-manager]
automatically-check-for-updates=false
"""

SCRIPT = """
import os, sys, traceback
sys.stdout, sys.stderr = open(1, "w", 1, closefd=False), open(2, "w", 1, closefd=False)
sys.path.insert(0, {tests!r})
os.chdir({tests!r})
from qgis.PyQt.QtCore import QTimer

def work():
    import os, traceback
    names = {{"status": 0}}
    try:
        exec({code!r}, names)
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    if names["status"] is not None:
        os._exit(int(names["status"]))

QTimer.singleShot(0, work)
"""


def environment(home):
    """That of a user whose profile and master password are in `home`, and who has set nothing."""
    settings = home / "profiles/default/QGIS/QGIS3.ini"
    if not settings.exists():
        settings.parent.mkdir(parents=True)
        settings.write_text(SETTINGS)
        (home / "password").write_text(MASTER_PASSWORD)
    # A QGIS that starts another has added the plugin's driver to this path.
    drivers = os.environ.get("GDAL_DRIVER_PATH", "").split(os.pathsep)
    drivers = os.pathsep.join(path for path in drivers if "cesium_terrain/gdalplugins" not in path)
    inherited = {name: value for name, value in os.environ.items() if name != "GDAL_DRIVER_PATH"}
    return (
        inherited
        | ({"GDAL_DRIVER_PATH": drivers} if drivers else {})
        | {
            "QGIS_CUSTOM_CONFIG_PATH": str(home),
            "QGIS_AUTH_PASSWORD_FILE": str(home / "password"),
            "HOME": str(home),
            "XDG_RUNTIME_DIR": str(home),
            "PROJ_NETWORK": "OFF",
            "no_proxy": "127.0.0.1",
        }
    )


def run_in_qgis(home, code, **options):
    """Run `code`, which may set the exit `status`, or None to quit by itself, once QGIS is up."""
    (home / "start.py").write_text(SCRIPT.format(tests=str(TESTS), code=code))
    command = [
        "xvfb-run",
        "-a",
        "qgis",
        "--nologo",
        "--noversioncheck",
        "--code",
        home / "start.py",
    ]
    return subprocess.run(command, env=environment(home), timeout=300, check=False, **options)
