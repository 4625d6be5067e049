"""The wheel, built and installed without the network, and run where the checkout can't be seen."""

import asyncio
import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import aiohttp

from plangate.sandbox import Sandbox
from tests.support.processes import clean_environment, free_port
from tests.support.stack import ANA, Api, environment

ROOT = Path(__file__).parents[2]


def install(folder):
    def python(*arguments):
        subprocess.run([sys.executable, "-m", *arguments], cwd=folder, check=True)

    python("build", "--wheel", "--no-isolation", "--outdir", folder, ROOT)
    [wheel] = folder.glob("*.whl")
    offline = ("--no-index", "--no-deps", "--no-compile", "--disable-pip-version-check")
    python("pip", "install", "--quiet", *offline, "--target", folder / "site", wheel)
    return folder / "site"


def files_in(folder):
    found = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {str(path) for path in found if "__pycache__" not in path.parts}


async def test_the_installed_wheel_is_whole_and_serves(tmp_path):
    site = install(tmp_path)
    installed = files_in(site)
    assert installed >= files_in(ROOT / "bot") | files_in(ROOT / "blocks")
    assert installed >= {
        "plangate/py.typed",
        "plangate_blocks/py.typed",
        "plangate/ledger/migrations/0001_ledger.sql",
        "plangate/sandbox/page/static/index.html",
    }
    added = {path.name for path in site.iterdir() if path.suffix != ".dist-info"}
    assert added == {"bin", "plangate", "plangate_blocks"}

    # With -S no .pth file is read, so the libraries are borrowed and the editable install is not.
    path = os.pathsep.join([str(site), *map(sysconfig.get_path, ("purelib", "platlib"))])
    port = free_port()
    async with Sandbox() as slack, aiohttp.ClientSession() as session:
        variables = environment(slack, tmp_path, PORT=str(port), PYTHONPATH=path)
        server = await asyncio.create_subprocess_exec(
            *(sys.executable, "-S", site / "bin/plangate", "serve"),
            cwd=tmp_path,
            env=clean_environment(**variables),
        )
        try:
            api = Api(f"http://127.0.0.1:{port}", slack, session)
            await api.ready()
            question, card = await api.posted()
            await slack.press(ANA, card, "Approve")
            assert (await api.ended(question))["proceed"] is True
        finally:
            server.terminate()
            status = await server.wait()
    assert status == 0
