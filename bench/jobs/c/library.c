/* Does the jobs of ../library/main.go in C, and prints how long the calls took.
 *
 *     library batch|encode|recall|map|steer PIXELS WIDTH HEIGHT [MEMORY]
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "kenyon.h"

static void check(kenyon_error *error) {
    if (error) {
        fprintf(stderr, "%s\n", error->message);
        exit(1);
    }
}

static double now(clockid_t clock) {
    struct timespec t;
    clock_gettime(clock, &t);
    return t.tv_sec + t.tv_nsec / 1e9;
}

/* At most one of the last three is set, and it says what is done with a frame. */
static kenyon_model *model;
static kenyon_walk *walk;
static kenyon_mapper *mapper;
static kenyon_pilot *pilot;

static void prepare(const char *job, const char *path) {
    kenyon_memory *memory;
    check(kenyon_open(strcmp(job, "batch") == 0 ? "forager" : "ranger", NULL, &model));
    if (strcmp(job, "recall") == 0) {
        check(kenyon_memory_load(path, &memory));
        check(kenyon_walk_new(memory, 1, &walk));
    } else if (strcmp(job, "map") == 0) {
        check(kenyon_memory_new(model, &memory));
        check(kenyon_mapper_new(memory, NULL, NULL, &mapper));
    } else if (strcmp(job, "steer") == 0) {
        check(kenyon_memory_load(path, &memory));
        check(kenyon_memory_model(memory, &model));
        check(kenyon_pilot_new(memory, model, &pilot));
    }
}

static void work(const kenyon_image *images, size_t count) {
    if (pilot) {
        kenyon_steering steering;
        check(kenyon_steer(pilot, images, &steering));
        return;
    }
    kenyon_codes *codes;
    kenyon_answer *answer = NULL;
    check(kenyon_encode(model, images, count, 1, NULL, &codes));
    if (walk) {
        check(kenyon_walk_recall(walk, codes->rows, 1, &answer));
    } else if (mapper) {
        int64_t index;
        check(kenyon_mapper_add(mapper, &(kenyon_frame){.code = codes->rows}, 1, &index, &answer));
    }
    kenyon_free(answer);
    kenyon_free(codes);
}

int main(int argc, char **argv) {
    FILE *file = argc >= 5 ? fopen(argv[2], "rb") : NULL;
    if (!file) {
        fprintf(stderr, "usage: library JOB PIXELS WIDTH HEIGHT [MEMORY]\n");
        return 2;
    }
    int width = atoi(argv[3]), height = atoi(argv[4]);
    size_t bytes = (size_t)3 * width * height, count = 1;
    if (strcmp(argv[1], "batch") == 0) {
        fseek(file, 0, SEEK_END);
        count = ftell(file) / bytes;
        rewind(file);
    }
    char *pixels = malloc(count * bytes);
    kenyon_image *images = malloc(count * sizeof *images);
    for (size_t i = 0; i < count; i++) {
        images[i] = (kenyon_image){KENYON_RGB, width, height, 0, pixels + i * bytes};
    }
    prepare(argv[1], argv[argc - 1]);
    double seconds = 0, processor = 0;
    while (fread(pixels, bytes, count, file) == count) {
        seconds -= now(CLOCK_MONOTONIC);
        processor -= now(CLOCK_PROCESS_CPUTIME_ID);
        work(images, count);
        seconds += now(CLOCK_MONOTONIC);
        processor += now(CLOCK_PROCESS_CPUTIME_ID);
    }
    printf("timed %f %f\n", seconds, processor);
    return 0;
}
