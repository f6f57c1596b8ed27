/* examples/board.h for QEMU's micro:bit, with no C library. Time passes only while the firmware waits. */
#include "board.h"

static const int16_t motion[][6] = {
#include "motion.inc"
};
static const unsigned motion_rows = sizeof motion / sizeof *motion;
static uint64_t clock_us;
static uint64_t now_us(void) { return clock_us; }
#include "mpu6050.h"

static void semihost(int operation, const void *argument) {
    register int r0 __asm__("r0") = operation;
    register const void *r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

void board_start(void) {}
void board_print(const char *text) { semihost(4, text); }

void board_wait_ms(unsigned milliseconds) {
    clock_us += 1000 * milliseconds;
    if (mpu_finished()) semihost(0x18, (const void *)0x20026); /* exit, with success */
}

bool board_i2c_write(uint8_t address, uint8_t at, uint8_t value) {
    mpu_write(at, value);
    return address == 0x68;
}

bool board_i2c_read(uint8_t address, uint8_t at, uint8_t *bytes, uint8_t count) {
    while (count--) *bytes++ = mpu_read(&at);
    return address == 0x68;
}

int main(void);
extern uint32_t data_load[], data_start[], data_end[], bss_end[];

static void reset(void) {
    for (volatile uint32_t *at = data_start; at < bss_end; at++) *at = at < data_end ? data_load[at - data_start] : 0;
    main();
}

static void fault(void) { semihost(0x18, (const void *)0x20023); }

__attribute__((section(".vectors"), used)) static void (*const vectors[])(void) = {(void (*)(void))0x20004000, reset, fault, fault};
