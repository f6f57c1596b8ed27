"""For MicroPython: littlefs, as boards have it, on a flash chip in memory that logs each change to a file."""

import os
import struct

import vfs

BLOCK, BLOCKS = 512, 600


class Flash:
    def __init__(self, data, log=None):
        self.data, self.log = data, log

    def readblocks(self, block, buffer, offset=0):
        at = block * BLOCK + offset
        buffer[:] = memoryview(self.data)[at : at + len(buffer)]

    def writeblocks(self, block, buffer, offset=0):
        at = block * BLOCK + offset
        self.data[at : at + len(buffer)] = buffer
        if self.log:
            self.log.write(struct.pack("<II", at, len(buffer)) + buffer)
            self.log.flush()

    def ioctl(self, request, block):
        if request == 6:
            self.writeblocks(block, b"\xff" * BLOCK)
        return {4: len(self.data) // BLOCK, 5: BLOCK}.get(request, 0)


def mount(flash):
    vfs.umount("/")
    vfs.mount(vfs.VfsLfs2(flash, progsize=128, readsize=128), "/")
    os.chdir("/")


def start(blocks=BLOCKS):
    flash = Flash(bytearray(BLOCK * blocks), open("flash.log", "wb"))  # noqa: PTH123, SIM115
    vfs.VfsLfs2.mkfs(flash, progsize=128, readsize=128)
    mount(flash)


def after_each_change(log, first):
    """Mounts the flash as a power cut would have left it, after each change from byte `first` of the log on."""
    data, at = bytearray(BLOCK * BLOCKS), 0
    while at < len(log):
        address, size = struct.unpack_from("<II", log, at)
        data[address : address + size] = log[at + 8 : at + 8 + size]
        at += 8 + size
        if at >= first:
            mount(Flash(bytearray(data)))
            yield
