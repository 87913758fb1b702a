/*
 * From camera frames to a network's input, in one pass: crop the centre of each u8 RGB frame,
 * move the channels first, widen to f32 and normalise each channel.
 *
 *     cc image_pipeline.c $(pkg-config --cflags --libs restride)
 */
#include <stdio.h>
#include <stdlib.h>

#include <restride/restride.h>

enum { FRAMES = 8, HEIGHT = 240, WIDTH = 321, CHANNELS = 3, CROP = 224 };
enum { PITCH = WIDTH * CHANNELS + 2, TOP = (HEIGHT - CROP) / 2, LEFT = (WIDTH - CROP) / 2 };

static const double mean[CHANNELS] = {0.485, 0.456, 0.406};
static const double deviation[CHANNELS] = {0.229, 0.224, 0.225};

static unsigned char frames[FRAMES][HEIGHT][PITCH];

static void check(restride_status status)
{
    if (status != RESTRIDE_OK) {
        fprintf(stderr, "%s\n", restride_last_error());
        exit(EXIT_FAILURE);
    }
}

/* Views move no data: they only say where the pixels are. */
static restride_tensor cropped_channels_first(void)
{
    restride_tensor view = {.data = frames,
                            .elem_size = 1,
                            .rank = 4,
                            .sizes = {FRAMES, HEIGHT, WIDTH, CHANNELS},
                            .strides = {sizeof frames[0], PITCH, CHANNELS, 1}};

    check(restride_slice(&view, &view, 1, TOP, CROP, 1));
    check(restride_slice(&view, &view, 2, LEFT, CROP, 1));
    check(restride_permute(&view, &view, (const int[]){0, 3, 1, 2}));
    return view;
}

/* (x / 255 - mean) / deviation is x * scale + bias. */
static restride_plan *plan_normalising(const restride_tensor *input, const restride_tensor *pixels)
{
    double scales[CHANNELS], biases[CHANNELS];
    restride_transform *transform;
    restride_plan *plan;

    for (int c = 0; c < CHANNELS; c++) {
        scales[c] = 1 / (255 * deviation[c]);
        biases[c] = -mean[c] / deviation[c];
    }
    check(restride_transform_create(&transform));
    check(restride_transform_set_scales(transform, 1, CHANNELS, scales, biases));
    check(restride_plan_convert(&plan, input, RESTRIDE_F32, pixels, RESTRIDE_U8, transform, NULL));
    restride_transform_destroy(transform);
    return plan;
}

/* Stands in for a camera. */
static void capture(void)
{
    static uint32_t noise = 1;

    for (size_t k = 0; k < sizeof frames; k++) {
        noise = noise * 1664525 + 1013904223;
        ((unsigned char *)frames)[k] = (unsigned char)(noise >> 24);
    }
}

static long count_wrong(const float *values)
{
    long wrong = 0;

    for (int n = 0; n < FRAMES; n++)
        for (int c = 0; c < CHANNELS; c++)
            for (int y = TOP; y < TOP + CROP; y++)
                for (int x = LEFT; x < LEFT + CROP; x++) {
                    const double pixel = frames[n][y][x * CHANNELS + c];
                    const double error = *values++ - (pixel / 255 - mean[c]) / deviation[c];
                    wrong += !(error > -1e-6 && error < 1e-6);
                }
    return wrong;
}

int main(void)
{
    const restride_tensor pixels = cropped_channels_first();
    restride_tensor input;
    long wrong = 0;

    check(restride_allocate(&input, sizeof(float), pixels.rank, pixels.sizes, NULL));
    restride_plan *const plan = plan_normalising(&input, &pixels);

    for (int batch = 0; batch < 3; batch++) {
        capture();
        check(restride_plan_run(plan, input.data, frames));
        wrong += count_wrong(input.data);
    }
    printf("u8 %dx%dx%dx%d to f32 %dx%dx%dx%d with %s on %s: %ld wrong values\n", FRAMES, HEIGHT,
           WIDTH, CHANNELS, FRAMES, CHANNELS, CROP, CROP, restride_plan_kernel(plan),
           restride_plan_isa(plan), wrong);

    restride_plan_destroy(plan);
    restride_release(&input);
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
