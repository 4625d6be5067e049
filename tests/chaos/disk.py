"""A place for the ledger that can be made to take no more."""

import os
import resource
import shutil
import subprocess
from contextlib import contextmanager, suppress


class Tmpfs:
    """A small file system of the run's own, which really fills up."""

    name = "tmpfs"

    def __init__(self, folder):
        self._filler = folder / "filler"

    def fill(self, servers):
        with self._filler.open("wb") as filler, suppress(OSError):
            # The database takes room meanwhile, so one large claim would fail as a whole.
            while free := shutil.disk_usage(self._filler).free:
                end = os.fstat(filler.fileno()).st_size
                os.posix_fallocate(filler.fileno(), end, max(free // 2, 4096))

    def free(self, servers):
        self._filler.unlink()


class FileLimit:
    """RLIMIT_FSIZE on the servers, which fails their writes. PostgreSQL does not feel it."""

    name = "RLIMIT_FSIZE"

    def fill(self, servers):
        self._limit(servers, 0)

    def free(self, servers):
        self._limit(servers, resource.getrlimit(resource.RLIMIT_FSIZE)[0])

    def _limit(self, servers, size):
        most = resource.getrlimit(resource.RLIMIT_FSIZE)[1]
        for server in servers:
            if server.process.returncode is None:
                resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (size, most))


@contextmanager
def disk_at(folder, size, *, mount):
    """A tmpfs if that is wanted and permitted, otherwise the folder as it is."""
    command = ["mount", "-t", "tmpfs", "-o", f"size={size},mode=755", "plangate-chaos", folder]
    if mount and subprocess.run(command, capture_output=True).returncode == 0:
        try:
            yield Tmpfs(folder)
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)
    else:
        yield FileLimit() if hasattr(resource, "prlimit") else None
