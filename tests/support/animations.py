"""Reads the frames of animated files, from their specifications."""

import struct


def gif_frames(path):
    """Each frame as its delay in seconds and a GIF file of its own."""
    data = path.read_bytes()
    assert data.startswith(b"GIF89a")
    assert not data[10] & 0x80  # There is no global colour table.

    def past_blocks(at):
        while data[at]:
            at += data[at] + 1
        return at + 1

    frames, at, delay = [], 13, None
    while data[at] != 0x3B:
        if data[at] == 0x21:
            if data[at + 1] == 0xF9:
                delay = struct.unpack_from("<H", data, at + 4)[0] / 100
            at = past_blocks(at + 2)
        else:
            end = past_blocks(at + 10 + 3 * 2 ** ((data[at + 9] & 7) + 1) + 1)
            frames.append((delay, data[:13] + data[at:end] + b";"))
            at = end
    return frames


def webp_delays(path):
    """In seconds."""
    data, at, delays = path.read_bytes(), 12, []
    while at < len(data):
        name, size = struct.unpack_from("<4sI", data, at)
        if name == b"ANMF":
            delays.append(int.from_bytes(data[at + 20 : at + 23], "little") / 1000)
        at += 8 + size + size % 2
    return delays
