/* Learns a route from one folder of frames, and finds each frame of another along it.
 *
 *     go build -buildmode=c-shared -o build/libkenyon.so ./cmd/libkenyon
 *     cc -I cmd/libkenyon examples/c/relocalise.c -L build -lkenyon -o build/relocalise
 *     LD_LIBRARY_PATH=build build/relocalise examples/route/day examples/route/dusk
 */
#include <stdio.h>
#include <stdlib.h>

#include "kenyon.h"

static void check(kenyon_error *error) {
    if (error) {
        fprintf(stderr, "%s\n", error->message);
        exit(1);
    }
}

static kenyon_codes *encode(kenyon_model *model, const char *folder) {
    /* A camera's frame would be {KENYON_BGR, width, height, stride, pixels}. */
    kenyon_image images = {KENYON_PATH, 0, 0, 0, folder};
    kenyon_codes *codes;
    check(kenyon_encode(model, &images, 1, 1, NULL, &codes));
    return codes;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fprintf(stderr, "usage: relocalise ROUTE QUERIES\n");
        return 2;
    }
    kenyon_model *model;
    kenyon_memory *memory;
    check(kenyon_open(NULL, NULL, &model));
    check(kenyon_memory_new(model, &memory));

    kenyon_codes *route = encode(model, argv[1]), *queries = encode(model, argv[2]);
    for (size_t i = 0; i < route->count; i++) {
        check(kenyon_learn_place(memory, &route->rows[i], ""));
    }
    for (size_t i = 0; i < queries->count; i++) {
        kenyon_answer *answer;
        check(kenyon_recall(memory, &queries->rows[i], 1, &answer));
        printf("frame %zu is at place %d, cosine %.2f\n", i, (int)answer->places[0].index, answer->places[0].score);
        kenyon_free(answer);
    }

    kenyon_free(queries);
    kenyon_free(route);
    kenyon_free(memory);
    kenyon_free(model);
    return 0;
}
