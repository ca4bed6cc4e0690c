"""The dialog that adds terrain from a folder, a file or a server."""

from __future__ import annotations

from qgis.gui import QgsPasswordLineEdit
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QPushButton,
    QWidget,
)

from . import inputs, layers, servers

_FILES = "Cesium terrain (layer.json tiles.json *.terrain *.mbtiles *.pmtiles *.zip);;All files (*)"
_TOKEN_NOTE = "Tokens, also those in the URL, are kept in QGIS's authentication store."


class AddDialog(QDialog):
    """Stays open, with the reason, if the terrain cannot be added."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, windowTitle="Add Cesium Terrain", minimumWidth=620)
        self.address = QLineEdit(placeholderText="A folder, a file, https://… or ion:1")
        self.token = QgsPasswordLineEdit()
        self.header = QgsPasswordLineEdit()
        self.header.setPlaceholderText("Name: value")
        self.note = QLabel(_TOKEN_NOTE, wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        kinds = QDialogButtonBox.StandardButton
        self.buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)

        row = QHBoxLayout()
        row.addWidget(self.address)
        row.addWidget(QPushButton("Folder…", clicked=self._choose_folder, autoDefault=False))
        row.addWidget(QPushButton("File…", clicked=self._choose_file, autoDefault=False))
        form = QFormLayout(self)
        form.addRow("Terrain", row)
        form.addRow("Token", self.token)
        form.addRow("HTTP header", self.header)
        form.addRow(self.note)
        form.addRow(self.buttons)
        self.address.textChanged.connect(self._update)
        self._update("")

    def accept(self) -> None:
        try:
            layers.add_terrain(self.address.text(), self.token.text(), self.header.text())
        except (RuntimeError, ValueError) as error:
            self.note.setText(inputs.respell(error))
        else:
            super().accept()

    def _update(self, text: str) -> None:
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setEnabled(bool(text.strip()))
        for field in (self.token, self.header):
            field.setEnabled(servers.address_in(text.strip()) is not None)

    def _choose_folder(self) -> None:
        self.address.setText(QFileDialog.getExistingDirectory(self) or self.address.text())

    def _choose_file(self) -> None:
        chosen, _ = QFileDialog.getOpenFileName(self, filter=_FILES)
        self.address.setText(chosen or self.address.text())
