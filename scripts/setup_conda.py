"""Installs MicroPython, and the Node.js that runs its 32-bit build, from conda-forge into the folder given."""

import asyncio
import sys

import rattler


async def install(folder: str) -> None:
    wanted = ["micropython 1.29.*", "nodejs >=20"]
    packages = await rattler.solve(["conda-forge"], wanted, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(packages, folder, show_progress=False)


asyncio.run(install(sys.argv[1]))
