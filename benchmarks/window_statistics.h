/* The features of the emlearn pipelines, in integers. The includer defines CHANNELS, SAMPLES and RICH.
 * Basic: each axis's mean, deviation, least and greatest value, and mean step.
 * Rich: those and the quartiles, of each axis, each sensor's magnitude and the changes of both. Channels are in threes. */
#include <stdint.h>

#define FEATURES (RICH ? CHANNELS / 3 * 4 * 18 : CHANNELS * 5)
#define SHIFT 4 /* to 12 bits, so that a window's squares sum within 32 */

static int32_t square_root(int32_t value) {
    int32_t result = 0;
    for (int32_t bit = 2048; bit; bit >>= 1) {
        if ((result + bit) * (result + bit) <= value) result += bit;
    }
    return result;
}

static inline int32_t size_of(int32_t value) { return value < 0 ? -value : value; }

/* Of every `stride`-th value. Returns the end of what it wrote. */
static int16_t *summarise(const int16_t *first, int stride, int16_t *out) {
    const int16_t *const end = first + SAMPLES * stride;
    int32_t previous = *first >> SHIFT, least = previous, greatest = previous, total = 0, energy = 0, travel = 0;
    for (const int16_t *at = first; at != end; at += stride) {
        const int32_t value = *at >> SHIFT;
        total += value;
        energy += value * value;
        travel += size_of(value - previous);
        if (value < least) least = value;
        if (value > greatest) greatest = value;
        previous = value;
    }
    const int32_t mean = total / SAMPLES;
    *out++ = (int16_t)mean;
    *out++ = (int16_t)square_root((energy - mean * (2 * total - mean * SAMPLES)) / SAMPLES);
    *out++ = (int16_t)least;
    *out++ = (int16_t)greatest;
    *out++ = (int16_t)(8 * travel / SAMPLES);
    return out;
}

/* The quartiles and their range, from a histogram between the least and greatest value in `summary`. */
static int16_t *quartiles(const int16_t *first, int stride, const int16_t *summary, int16_t *out) {
    uint16_t bins[64] = {0};
    int width = 0, bin = 0, seen = 0;
    while ((summary[3] - summary[2]) >> width >= 64) width++;
    for (int t = 0; t < SAMPLES; t++) bins[((first[t * stride] >> SHIFT) - summary[2]) >> width]++;
    for (int quarter = 1; quarter < 4; quarter++) {
        while (seen + bins[bin] < quarter * SAMPLES / 4) seen += bins[bin++];
        *out++ = (int16_t)(summary[2] + (bin << width));
    }
    *out = (int16_t)(out[-1] - out[-3]);
    return out + 1;
}

static int16_t *describe(const int16_t *first, int stride, int16_t *out) {
    int16_t changes[SAMPLES];
    changes[0] = 0;
    for (int t = 1; t < SAMPLES; t++) changes[t] = (int16_t)((first[t * stride] - first[(t - 1) * stride]) >> 1);
    out = quartiles(first, stride, out, summarise(first, stride, out));
    return quartiles(changes, 1, out, summarise(changes, 1, out));
}

void window_statistics(const int16_t *window, int16_t *out) {
    for (const int16_t *x = window; x != window + CHANNELS; x += 3) {
        for (int axis = 0; axis < 3; axis++) out = (RICH ? describe : summarise)(x + axis, CHANNELS, out);
        if (!RICH) continue;
        int16_t magnitude[SAMPLES];
        for (int t = 0; t < SAMPLES; t++) {
            const int16_t *const sample = x + t * CHANNELS;
            magnitude[t] = (int16_t)((size_of(sample[0]) + size_of(sample[1]) + size_of(sample[2])) >> 2);
        }
        out = describe(magnitude, 1, out);
    }
}
