"""archive.py WHEEL ARCHIVE: packs a wheel's program and licences as a plain .tar.gz."""

import sys
import tarfile
import zipfile
from datetime import datetime, timezone

MODES = {"bench": 0o755, "LICENSE-APACHE": 0o644, "LICENSE-MIT": 0o644}

with (
    zipfile.ZipFile(sys.argv[1]) as wheel,
    tarfile.open(sys.argv[2], "w:gz", compresslevel=6) as archive,
):
    members = {it.filename.rpartition("/")[2]: it for it in wheel.infolist()}
    for name, mode in MODES.items():
        member, entry = members[name], tarfile.TarInfo(name)
        entry.size, entry.mode = member.file_size, mode
        entry.mtime = datetime(*member.date_time, tzinfo=timezone.utc).timestamp()
        archive.addfile(entry, wheel.open(member))
