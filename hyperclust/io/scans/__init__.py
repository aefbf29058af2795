"""Scans: PLY, PCD, LAS and LAZ. Each is read as a table, and can be written back with its labels."""

from hyperclust.io.scans.base import Scan

SCAN_SUFFIXES = ("ply", "pcd", "las", "laz")


def read_scan(data: bytes) -> Scan | None:
    """The scan in a file's content, if it is one."""
    from hyperclust.io.scans import las, pcd, ply

    return next((kind(data) for kind in (ply.Ply, pcd.Pcd, las.Las) if kind.signature.match(data)), None)
