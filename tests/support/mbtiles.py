"""Writes MBTiles files for tests."""

import gzip
import sqlite3


def write_mbtiles(path, tiles, pack=gzip.compress, **metadata):
    with sqlite3.connect(path) as database:
        database.execute("CREATE TABLE metadata (name, value)")
        database.execute("CREATE TABLE tiles (zoom_level, tile_column, tile_row, tile_data)")
        database.executemany("INSERT INTO metadata VALUES (?, ?)", metadata.items())
        database.executemany(
            "INSERT INTO tiles VALUES (?, ?, ?, ?)", [(*t, pack(b)) for t, b in tiles.items()]
        )
    database.close()
    return path
