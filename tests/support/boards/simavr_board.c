/* An AVR at 16 MHz with the sensor on its I2C bus: simavr_board MCU FIRMWARE.elf [MOTION]
 * Its serial output goes to serial.bin, and what was measured to standard output as JSON. */
#include <simavr/avr_twi.h>
#include <simavr/avr_uart.h>
#include <simavr/sim_avr.h>
#include <simavr/sim_elf.h>
#include <stdio.h>

static avr_t *avr;
static int16_t motion[100000][6];
static unsigned motion_rows;
static uint64_t now_us(void) { return avr->cycle / 16; }
#include "mpu6050.h"

static void on_serial(avr_irq_t *irq, uint32_t value, void *file) { fputc((int)value, file); }

static void on_i2c(avr_irq_t *irq, uint32_t value, void *answer) {
    static uint8_t address, at, bytes;
    const avr_twi_msg_irq_t message = {.u.v = value};
    const int kind = message.u.twi.msg;
    if (kind & TWI_COND_STOP) address = 0;
    if (kind & TWI_COND_START) address = motion_rows && message.u.twi.addr >> 1 == 0x68 ? message.u.twi.addr : 0, bytes = 0;
    if (!address) return;
    if (kind & (TWI_COND_START | TWI_COND_WRITE)) avr_raise_irq(answer, avr_twi_irq_msg(TWI_COND_ACK, address, 1));
    if (kind & TWI_COND_WRITE) {
        if (bytes++) mpu_write(at++, message.u.twi.data);
        else at = message.u.twi.data;
    }
    if (kind & TWI_COND_READ) avr_raise_irq(answer, avr_twi_irq_msg(TWI_COND_READ, address, mpu_read(&at)));
}

static void quiet(avr_t *core, const int level, const char *format, va_list arguments) {}

int main(int count, char **arguments) {
    static elf_firmware_t firmware;
    FILE *serial = fopen("serial.bin", "wb");
    uint32_t flags = 0;
    unsigned untouched = 0, most_held = 0;
    int state = cpu_Running;
    if (count > 3) motion_rows = fread(motion, sizeof *motion, 100000, fopen(arguments[3], "rb"));
    avr_global_logger_set(quiet);
    if (elf_read_firmware(arguments[2], &firmware) || !(avr = avr_make_mcu_by_name(arguments[1]))) return 1;
    avr_init(avr);
    firmware.frequency = 16000000;
    avr_load_firmware(avr, &firmware);
    avr_ioctl(avr, AVR_IOCTL_UART_SET_FLAGS('0'), &flags); /* no echo, and no sleeping while it is polled */
    avr_irq_register_notify(avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), UART_IRQ_OUTPUT), on_serial, serial);
    avr_irq_register_notify(avr_io_getirq(avr, AVR_IOCTL_TWI_GETIRQ(0), TWI_IRQ_OUTPUT), on_i2c,
                            avr_io_getirq(avr, AVR_IOCTL_TWI_GETIRQ(0), TWI_IRQ_INPUT));
    const unsigned statics = firmware.datasize + firmware.bsssize, heap = avr->ioend + 1 + statics;
    for (unsigned at = heap; at <= avr->ramend; at++) avr->data[at] = 0xA5;

    while (state != cpu_Done && !(count > 3 && mpu_finished() && now_us() > 2000000)) {
        state = avr_run(avr);
        if (state == cpu_Crashed || now_us() > 200000000) return 2;
        if (fifo_held > most_held) most_held = fifo_held;
    }
    while (avr->data[heap + untouched] == 0xA5) untouched++;
    printf("\n{\"flash\": %u, \"statics\": %u, \"stack\": %u, \"spare\": %u, \"period_us\": %u, \"most_held\": %u}\n",
           firmware.flashsize, statics, avr->ramend + 1 - heap - untouched, untouched, period_us(), most_held);
    return fclose(serial);
}
