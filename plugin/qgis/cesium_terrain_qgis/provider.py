"""The plugin's entry in the Processing toolbox."""

from qgis.core import QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from .driver import TITLE
from .picture_algorithms import MapPicture, View
from .publish_algorithms import CopyTileset, TileSources
from .study_algorithms import Study, Sunlight
from .sun_algorithms import Irradiation, Shade, SunHours
from .tileset_algorithms import CheckTileset, ExportDem, SampleHeights, WriteTileset


class Provider(QgsProcessingProvider):
    def __init__(self, icon: QIcon) -> None:
        super().__init__()
        self._icon = icon

    def id(self) -> str:
        return "cesiumterrain"

    def name(self) -> str:
        return TITLE

    def icon(self) -> QIcon:
        return self._icon

    def supportsNonFileBasedOutput(self) -> bool:
        return False

    def loadAlgorithms(self) -> None:
        for kind in (
            SampleHeights,
            ExportDem,
            Shade,
            SunHours,
            Irradiation,
            View,
            MapPicture,
            Study,
            Sunlight,
            TileSources,
            WriteTileset,
            CopyTileset,
            CheckTileset,
        ):
            self.addAlgorithm(kind())
