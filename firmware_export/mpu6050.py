"""How the examples set up their sensor, InvenSense's MPU-6050. The facts are from its register map.

The sensor's own clock paces the samples and its FIFO holds them, so a slow decision or print loses none.
"""

import math
from dataclasses import dataclass
from functools import cached_property

COUNTS_A_G = (16384, 8192, 4096, 2048)  # by AFS_SEL
COUNTS_A_DEGREE_A_SECOND = 16.4  # with FS_SEL = 3, which is +-2000
SOURCES = ("acc_x", "acc_y", "acc_z", "gyro_x", "gyro_y", "gyro_z")  # in the FIFO's order
FASTEST_HZ = 1000
_BANDWIDTHS_HZ = {1: 184, 2: 94, 3: 44, 4: 21, 5: 10, 6: 5}  # by DLPF_CFG. 0 is no filter, and an 8 kHz clock


@dataclass(frozen=True)
class Channel:
    heading: str  # of the logger's column: plain ASCII
    source: int | None  # in SOURCES, or None if the sensor does not measure it
    step: float = 1.0  # one count, in the training data's unit

    @property
    def decimals(self) -> int:
        return max(0, math.ceil(-math.log10(self.step)))

    @property
    def sensor(self) -> str:
        return "OTHER" if self.source is None else "ACC" if self.source < 3 else "GYRO"


@dataclass(frozen=True)
class Setup:
    channels: tuple[Channel, ...]  # the model's
    wanted_hz: float
    counts_a_g: int = COUNTS_A_G[-1]
    doubts: tuple[str, ...] = ()  # what the user must check; safe inside a comment

    @property
    def multiple(self) -> int:
        """The sensor's rate over the model's: it cannot go below 4 Hz."""
        return math.ceil(4 / self.wanted_hz)

    @cached_property
    def _clock_and_divisor(self) -> tuple[int, int]:
        """The filter's 1 kHz clock, unless only the other gives the rate to within 1%."""
        rate = min(self.wanted_hz * self.multiple, FASTEST_HZ)
        slow, fast = round(1000 / rate), round(8000 / rate)
        return (1000, slow) if abs(1000 / slow / rate - 1) <= 0.01 or fast > 256 else (8000, fast)

    @property
    def rate_hz(self) -> float:
        clock, divisor = self._clock_and_divisor
        return clock / divisor

    @property
    def tick(self) -> tuple[int, str]:
        """The time between samples, as a whole number of a unit."""
        clock, divisor = self._clock_and_divisor
        return (divisor, "ms") if clock == 1000 else (125 * divisor, "us")

    @property
    def header(self) -> str:
        return ",".join([f"time ({self.tick[1]})", *(channel.heading for channel in self.channels)])

    @property
    def steps(self) -> dict[str, float]:
        """By sensor."""
        return {channel.sensor: channel.step for channel in self.channels}

    @property
    def words(self) -> int:
        """In each of the FIFO's samples."""
        return 6 if any(channel.source in (3, 4, 5) for channel in self.channels) else 3

    @property
    def registers(self) -> list[tuple[int, int, str]]:
        """Address, value and meaning, in the order to write them once the sensor is awake."""
        clock, divisor = self._clock_and_divisor
        low_pass = next((code for code, hz in _BANDWIDTHS_HZ.items() if 2 * hz <= self.rate_hz), 6) * (clock == 1000)
        both = self.words == 6
        return [
            (0x6A, 0x00, "USER_CTRL: stop the FIFO"),
            (0x1A, low_pass, f"CONFIG: low-pass at {_BANDWIDTHS_HZ[low_pass]} Hz" if low_pass else "CONFIG: no filter"),
            (0x19, divisor - 1, f"SMPLRT_DIV: {clock} Hz / {divisor} = {self.rate_hz:g} Hz"),
            (0x1B, 3 << 3, "GYRO_CONFIG: +-2000 deg/s"),
            (0x1C, COUNTS_A_G.index(self.counts_a_g) << 3, f"ACCEL_CONFIG: +-{32768 // self.counts_a_g} g"),
            (0x23, 0x78 if both else 0x08, f"FIFO_EN: accelerometer{' and gyroscope' * both}"),
            (0x6A, 0x04, "USER_CTRL: empty the FIFO"),
            (0x6A, 0x40, "USER_CTRL: start it"),
        ]
