"""Names that an export must not take: NAME.h would hide a system's header, or NAME would not be a plain word."""

import keyword

_TAKEN = {
    "a keyword": " ".join(keyword.kwlist)
    + """ alignas alignof asm auto bool case catch char const constexpr decltype default delete do double enum explicit
    export extern float friend goto inline int long mutable namespace new noexcept nullptr operator private protected
    public register restrict short signed sizeof static struct switch template this throw typedef typeid typename typeof
    union unsigned using virtual void volatile xor""",
    "a header of the C library": """alloca complex ctype endian errno fcntl features fenv inttypes iso646 limits locale
    malloc math memory pthread sched setjmp signal stdalign stdarg stdatomic stdbool stddef stdint stdio stdlib
    stdnoreturn string strings tgmath threads time uchar unistd wchar wctype""",
    "one of Arduino's own headers": """arduino binary client eeprom hardwareserial hid ipaddress pins_arduino print
    printable sd serial server servo softwareserial spi stream twi udp wcharacter wifi wire wstring""",
    "a name that CMake, Zephyr or ESP-IDF uses": """all app clean driver freertos hal help install kernel log main
    package sdkconfig soc test zephyr""",
    "a name that the runtime or the examples use": "board edge_runtime imu motelet",
}


def owner_of(name: str) -> str | None:
    """Case is ignored, as many file systems do."""
    return next((owner for owner, names in _TAKEN.items() if name.lower() in names.lower().split()), None)
