/* An MPU-6050 as its register map describes it. It plays `motion`, a row at each tick of its clock.
 * The includer defines motion[][6] (counts at +-16 g and +-2000 deg/s), motion_rows and now_us(). */
static uint8_t registers[128], fifo[1024];
static unsigned fifo_first, fifo_held, played;
static uint64_t next_tick;
static int awake;

static unsigned period_us(void) { return (registers[0x19] + 1u) * (registers[0x1A] % 7 ? 1000 : 125); }

static void enqueue(int32_t value) {
    value = value > 32767 ? 32767 : value < -32768 ? -32768 : value;
    for (int shift = 8; shift >= 0; shift -= 8) {
        fifo[(fifo_first + fifo_held) % 1024] = (uint8_t)(value >> shift);
        if (fifo_held < 1024) fifo_held++;
        else fifo_first++;
    }
}

static void catch_up(void) {
    for (; awake && registers[0x6A] & 0x40 && played < motion_rows && next_tick <= now_us(); played++) {
        for (int i = 0; i < 6; i++) {
            const int range = registers[i < 3 ? 0x1C : 0x1B] >> 3 & 3;
            if (registers[0x23] & (i < 3 ? 0x08 : 0x40 >> (i - 3))) enqueue(motion[played][i] * (8 >> range));
        }
        next_tick += period_us();
    }
}

static void mpu_write(uint8_t at, uint8_t value) {
    catch_up();
    if (at == 0x6B) awake = !(value & 0x40);
    if (at == 0x6A && value & 0x04 && !(registers[at] & 0x40)) fifo_held = 0;
    if (at == 0x6A) next_tick = now_us() + period_us();
    registers[at & 127] = value;
}

/* `at` moves on, except at the FIFO. */
static uint8_t mpu_read(uint8_t *at) {
    if (*at == 0x74 && fifo_held) {
        fifo_held--;
        return fifo[fifo_first++ % 1024];
    }
    if (*at == 0x72) {
        catch_up();
        registers[0x72] = (uint8_t)(fifo_held >> 8);
        registers[0x73] = (uint8_t)fifo_held;
    }
    return registers[(*at)++ & 127];
}

static int mpu_finished(void) { return played == motion_rows && !fifo_held && now_us() > next_tick + 300000; }
