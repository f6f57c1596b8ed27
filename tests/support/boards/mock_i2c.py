"""For MicroPython: the sensor of mpu6050.h behind `machine.I2C` or CircuitPython's `busio.I2C`, and a clock for it.

Time passes only while the example sleeps, unless the sensor is `live`.
"""

import struct
import sys
import time


class Sensor:
    def __init__(self, motion, live, faults):
        self.motion, self.live, self.faults = motion, live, faults
        self.registers, self.fifo = bytearray(128), b""
        self.registers[0x6B] = 0x40
        self.played = self.now = self.tick = 0

    def period(self):
        return (self.registers[0x19] + 1) * (1000 if self.registers[0x1A] % 7 else 125)

    def sleep(self, seconds):
        self.now += int(seconds * 1e6)
        if self.live:
            time.sleep_us(50)
        elif self.played == len(self.motion) and not self.fifo:
            sys.exit()

    def catch_up(self):
        registers = self.registers
        while registers[0x6A] & ~registers[0x6B] & 0x40 and self.tick <= self.now and self.played < len(self.motion):
            for i, value in enumerate(self.motion[self.played]):
                if registers[0x23] & (0x08 if i < 3 else 0x40 >> (i - 3)):
                    value *= 8 >> (registers[0x1C if i < 3 else 0x1B] >> 3 & 3)
                    self.fifo = (self.fifo + struct.pack(">h", max(-32768, min(value, 32767))))[-1024:]
            self.played += 1
            self.tick += self.period()

    def write(self, address, data):
        assert address == 0x68
        at, value = data
        if at == 0x6A:
            self.tick = self.now + self.period()
            if value & 0x04 and not self.registers[at] & 0x40:
                self.fifo = b""
        self.registers[at] = value

    def read(self, address, at, count):
        assert address == 0x68
        if at == 0x72:
            self.catch_up()
            return struct.pack(">H", len(self.fifo))
        assert at == 0x74
        fault = self.faults.pop(self.played, None)
        if fault == "loose wire":
            self.fifo = self.fifo[3:]
            raise OSError(5)
        if fault == "stall":
            self.now += 4_000_000
        data, self.fifo = self.fifo[:count], self.fifo[count:]
        return data


def module(name, **names):
    sys.modules[name] = type(name, (), names)


def install(circuitpython, live=False, faults=None):
    with open("motion.bin", "rb") as file:  # noqa: PTH123
        data = file.read()
    sensor = Sensor([struct.unpack_from("<6h", data, at) for at in range(0, len(data), 12)], live, faults or {})

    class MachineI2C:
        def __init__(self, bus, *, freq):
            self.writeto, self.readfrom_mem = sensor.write, sensor.read

    class BusioI2C:
        def __init__(self, scl, sda, *, frequency):
            self.locked = False

        def try_lock(self):
            self.locked = True
            return True

        def writeto(self, address, data):
            assert self.locked
            sensor.write(address, data)

        def writeto_then_readfrom(self, address, out_buffer, in_buffer):
            assert self.locked
            in_buffer[:] = sensor.read(address, out_buffer[0], len(in_buffer))

    module("time", sleep=sensor.sleep)
    if circuitpython:
        module("board", SCL=0, SDA=1)
        module("busio", I2C=BusioI2C)
    else:
        module("machine", I2C=MachineI2C, Pin=None)
