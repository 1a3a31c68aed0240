/* Kenyon for C and C++: images in, the sparse codes of an insect's Kenyon cells out.
 *
 *     go build -buildmode=c-shared -o build/libkenyon.so ./cmd/libkenyon
 *     cc -I cmd/libkenyon app.c -L build -lkenyon
 *
 * Errors.  A function returns NULL, or an error and no result.
 * Memory.  Give every error, and everything that comes back through a last
 *          argument of two stars, to kenyon_free, once and in any order. The
 *          library keeps no pointer of yours after a call.
 * Threads. Any function may be called from any thread. Calls on one stepper or
 *          one walk take turns, and all others run at once.
 * Fork.    The library's threads do not survive fork. In the child of a process
 *          that had loaded it, every call fails with KENYON_FORKED. Never dlclose it.
 * Text     is UTF-8, and ends with a zero byte.
 *
 * Later versions add functions, formats, error kinds and JSON fields. They do
 * not change the structures.
 */
#ifndef KENYON_H
#define KENYON_H

#include <stddef.h>
#include <stdint.h>

#ifndef KENYON_API
#define KENYON_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

enum {
    KENYON_INVALID = 1,   /* an argument, or what a file holds, cannot be used */
    KENYON_NOT_FOUND = 2, /* there is no such file or built-in model */
    KENYON_SYSTEM = 3,    /* the operating system refused: permissions, a full disk */
    KENYON_STOPPED = 4,   /* the caller set *stop */
    KENYON_FORKED = 5
};

typedef struct {
    int32_t kind;
    const char *message; /* one line, which names the file or option and the cause */
} kenyon_error;

/* Releases a handle, a result or an error. NULL is allowed. */
KENYON_API void kenyon_free(const void *object);

/* Describes the library: {"builtins": ["forager-1", ...], "kernel_tier": "avx2"}, and as
 * "default_for_places" the model that the command gives a new map or route. */
KENYON_API kenyon_error *kenyon_about(const char **json);

/* ---- Models ---- */

/* A model's weights with encoding options. It keeps its working memory, so reuse it. */
typedef struct kenyon_model kenyon_model;

/* Opens a built-in model by name, a model file by path, or for NULL the default
 * model. options is NULL or a JSON object such as {"scan": 25, "patch": "30%-80%"}.
 * Its keys are the fields of the Go library's Options, Wiring and Reading, in lower
 * case with underscores. Any of "cells", "fan_in" and "sparsity" draws new Kenyon
 * cells, from "seed". */
KENYON_API kenyon_error *kenyon_open(const char *name_or_path, const char *options, kenyon_model **model);

/* Gives what `kenyon model info --json` prints, and "options" with the defaults filled in. */
KENYON_API kenyon_error *kenyon_model_info(kenyon_model *model, const char **json);

/* ---- Encoding ---- */

enum {
    KENYON_GREY = 1,   /* a byte a pixel */
    KENYON_GREY16 = 9, /* a uint16_t a pixel; white is 65535, or the option "white_level" */
    KENYON_RGB = 2,    /* three bytes a pixel */
    KENYON_BGR = 3,    /* the same in OpenCV's order */
    KENYON_RGBA = 4,   /* four, not premultiplied; transparency is laid over white, or "ground" */
    KENYON_PLANES = 5, /* floats from 0 to 1 at the model's size: all of each photoreceptor in turn */
    KENYON_SPIKES = 6, /* planes of 0 and 1, as ready-made input spikes for kenyon_stepper_show */
    KENYON_PATH = 7,   /* the text of a path; the width, height and stride are unused */
    KENYON_EVENTS = 8  /* a frame of a kenyon_events, as the library gave it */
};

typedef struct {
    int32_t format;
    int32_t width, height;
    int32_t stride; /* bytes from one row of pixels to the next, or 0 for no gaps; planes have none */
    const void *data;
} kenyon_image;

/* The activity of a population of cells, most of them silent. */
typedef struct {
    int32_t size;         /* cells in the population */
    int32_t active;       /* the length of both arrays */
    const int32_t *cells; /* in ascending order, from 0 */
    const float *values;  /* spike counts, if the model spikes */
} kenyon_code;

typedef struct {
    size_t count;
    const kenyon_code *rows;
} kenyon_codes;

/* Encodes images in parallel, into `scans` rows for each, in order. scans is 1
 * unless the model has the option "scan". A path may also be a folder or an
 * archive, which stands for all its images.
 *
 * stop may be NULL. Otherwise the call ends soon after another thread, or a
 * signal handler, makes *stop nonzero. */
KENYON_API kenyon_error *kenyon_encode(kenyon_model *model, const kenyon_image *images, size_t count, int32_t scans,
                                       const volatile int *stop, kenyon_codes **codes);

/* Writes every cell's activity, row after row: count × size floats. Rows of
 * different sizes, or a cell outside its row, are an error and nothing is written. */
KENYON_API kenyon_error *kenyon_dense(const kenyon_codes *codes, float *activity);

typedef struct {
    size_t count;
    const char *const *names;
    const char *const *classes; /* each image's first subfolder below the path, or "" */
} kenyon_listing;

/* Names the images that a path stands for, in the order of kenyon_encode's rows. */
KENYON_API kenyon_error *kenyon_list(const char *path, kenyon_listing **listing);

/* Decodes the bytes of an image file, such as a compressed frame from a camera, into KENYON_GREY
 * or opaque KENYON_RGBA pixels. white_level is the sample that means white in a file of over 8
 * bits, or 0 to leave that to the file. */
KENYON_API kenyon_error *kenyon_decode(const void *file, size_t size, double white_level, kenyon_image **image);

/* ---- The second look ---- */

/* What a view shows at each position of the lobula. A code that this library made stays tied
 * to the local code of its image until it is freed, so a memory of places that is given that
 * code, or a copy of the struct, takes a second look. One with arrays of your own has none. */
typedef struct {
    int32_t rows, columns;
    int32_t wrap;        /* not 0 if the first and last columns are neighbours */
    uint32_t fit;        /* identifies the projection that made the bits */
    const uint8_t *bits; /* 16 bytes a position, row by row; all zeros where nothing showed */
} kenyon_local_code;

/* Gives the local code that is tied to a code, or an error if there is none. */
KENYON_API kenyon_error *kenyon_local_code_of(const kenyon_code *code, kenyon_local_code **local);

/* Two positions that are each other's nearest, counted row by row. */
typedef struct {
    int32_t query, reference;
    double weight; /* its part of the score */
} kenyon_matched_pair;

/* Shifts and spreads are shares of the view's width and height. */
typedef struct {
    double score;              /* how well the reference is confirmed, from 0 to 1 */
    double shift_x, shift_y;   /* how much further right and down the scene lies in the query */
    double spread_x, spread_y; /* the pairs' standard deviations about that shift */
    size_t pair_count;
    const kenyon_matched_pair *pairs;
} kenyon_match;

/* Compares two local codes of one fit and size. mask may be NULL. Otherwise it is stretched
 * over both views, and what is black in it is ignored. */
KENYON_API kenyon_error *kenyon_compare_local(const kenyon_local_code *query, const kenyon_local_code *reference,
                                              const kenyon_image *mask, kenyon_match **match);

/* ---- Looking inside ---- */

typedef struct {
    const char *name;
    int32_t rank;     /* 3 for a map of channels × height × width, and 1 for a vector */
    int32_t shape[3]; /* the first `rank` are used */
    const float *values;
} kenyon_stage;

typedef struct {
    int32_t x, y, width, height;
    kenyon_code code; /* as accumulated so far */
} kenyon_fixation;

typedef struct {
    int32_t step, cell;
} kenyon_spike;

typedef struct {
    const char *stage;
    int64_t neurons;
    int64_t multiply_adds;        /* for one image in a conventional network */
    int64_t spikes, synaptic_ops; /* 0 in a conventional network */
} kenyon_cost;

typedef struct {
    kenyon_code code;
    size_t stage_count, fixation_count, spike_count, cost_count;
    /* From "input" to the Kenyon cells; in a scan, at the last fixation. A spiking
     * stage holds the share of steps on which each neuron fired. */
    const kenyon_stage *stages;
    const kenyon_fixation *fixations;
    const kenyon_spike *spikes; /* of the Kenyon cells */
    const kenyon_cost *costs;
} kenyon_inspection;

/* Encodes one image, given as pixels, planes or a file, and records every stage on the way. */
KENYON_API kenyon_error *kenyon_inspect(kenyon_model *model, const kenyon_image *image, kenyon_inspection **inspection);

typedef struct {
    kenyon_codes codes;
    const char *const *names;   /* of each row's image, or "" for pixels and planes */
    const char *const *classes; /* as in a kenyon_listing */
    size_t stage_count;         /* for each row */
    const kenyon_stage *stages; /* row after row */
    size_t warning_count;
    const char *const *warnings; /* of what was skipped, left out or perhaps misread */
} kenyon_recording;

/* Is kenyon_encode with names, warnings and the activity of chosen stages. job is NULL or
 * a JSON object such as {"scans": 1, "stages": ["lobula"], "skip_bad": true}. With
 * skip_bad, a file that cannot be used gets a warning and no row. With "each_step", a spiking
 * stage holds every step's spikes, one after another along its first axis. "code_only"
 * saves the time of the local codes, which only recognising places needs. */
KENYON_API kenyon_error *kenyon_record(kenyon_model *model, const kenyon_image *images, size_t count, const char *job,
                                       const volatile int *stop, kenyon_recording **recording);

/* ---- Stepping a spiking model ---- */

/* A spiking network whose membrane potentials last from frame to frame. */
typedef struct kenyon_stepper kenyon_stepper;

/* Makes a network at rest, in darkness. The model must spike, and must not scan. */
KENYON_API kenyon_error *kenyon_stepper_new(kenyon_model *model, kenyon_stepper **stepper);

/* Sets what the following steps see, in any format. */
KENYON_API kenyon_error *kenyon_stepper_show(kenyon_stepper *stepper, const kenyon_image *frame);

/* Advances time by one step. Writes the Kenyon cells that fired, in ascending
 * order, to `fired`, which must have room for all the model's cells. */
KENYON_API kenyon_error *kenyon_stepper_step(kenyon_stepper *stepper, int32_t *fired, size_t *count);

/* Shows pixels, planes or a file for the model's "steps", and gives one row of spike counts. */
KENYON_API kenyon_error *kenyon_stepper_encode(kenyon_stepper *stepper, const kenyon_image *frame, kenyon_codes **codes);

/* Gives the stages' spikes in the last step and the costs since the last reset. The rest is empty. */
KENYON_API kenyon_error *kenyon_stepper_inspect(kenyon_stepper *stepper, kenyon_inspection **inspection);

/* Returns the network to rest and darkness. */
KENYON_API kenyon_error *kenyon_stepper_reset(kenyon_stepper *stepper);

/* ---- Memories ---- */

/* Labels, rewards and places, learned from the codes of one model with one set of options. */
typedef struct kenyon_memory kenyon_memory;

KENYON_API kenyon_error *kenyon_memory_new(kenyon_model *model, kenyon_memory **memory);

/* Reads a file of kenyon_memory_save or `kenyon learn`. */
KENYON_API kenyon_error *kenyon_memory_load(const char *path, kenyon_memory **memory);

/* Reads and checks every place of a large map, which loading leaves in the file. */
KENYON_API kenyon_error *kenyon_memory_verify(kenyon_memory *memory);

/* Updates the file all at once: a crash or a full disk leaves the previous memory whole.
 * If only places are new since it was loaded or saved, they are appended. */
KENYON_API kenyon_error *kenyon_memory_save(kenyon_memory *memory, const char *path);

/* Gives the "model", "fingerprint", "cells" and "options" of the memory's codes, and
 * how much it has learned: "labels" (the examples of each), "trials" and "places". */
KENYON_API kenyon_error *kenyon_memory_info(kenyon_memory *memory, const char **json);

/* Opens the memory's own model, with its options. */
KENYON_API kenyon_error *kenyon_memory_model(kenyon_memory *memory, kenyon_model **model);

/* Refuses a model whose weights or options are not the memory's, naming both. */
KENYON_API kenyon_error *kenyon_memory_check(kenyon_memory *memory, kenyon_model *model);

/* The right to change a memory file, which `kenyon learn` respects. kenyon_free gives it up. */
typedef struct kenyon_lock kenyon_lock;

/* Waits for the lock of the file at path, which need not exist. Hold it from
 * before loading until after saving. stop is as for kenyon_encode. */
KENYON_API kenyon_error *kenyon_memory_lock(const char *path, const volatile int *stop, kenyon_lock **lock);

/* Gives the error that teaching all these labels would end in, before their images are encoded. */
KENYON_API kenyon_error *kenyon_check_labels(kenyon_memory *memory, const char *const *labels, size_t count);

KENYON_API kenyon_error *kenyon_learn_label(kenyon_memory *memory, const kenyon_code *code, const char *label);
KENYON_API kenyon_error *kenyon_forget_label(kenyon_memory *memory, const char *label);

/* One conditioning trial. A negative amount is a punishment. */
KENYON_API kenyon_error *kenyon_learn_reward(kenyon_memory *memory, const kenyon_code *code, double amount);

/* Runs `count` trials in turn, or after an error none. Writes each one's valence from before its update. */
KENYON_API kenyon_error *kenyon_learn_rewards(kenyon_memory *memory, const kenyon_code *codes, const double *amounts,
                                              size_t count, double *valences);

/* Writes the reward to be expected after each code, and learns nothing. */
KENYON_API kenyon_error *kenyon_valences(kenyon_memory *memory, const kenyon_code *codes, size_t count, double *valences);

/* Writes the probability of choosing each of `count` stimuli, which goes as exp(valence / temperature). */
KENYON_API kenyon_error *kenyon_choose(const double *valences, size_t count, double temperature, double *probabilities);

/* Writes each Kenyon cell's weight on the valence to `weights`, which must have room for all the cells. */
KENYON_API kenyon_error *kenyon_memory_weights(kenyon_memory *memory, double *weights);

/* How rewards are learned. It is saved with the memory. Get it, change it and set it. */
typedef struct {
    double learning_rate;   /* the share of its error that a trial corrects */
    double punishment_rate; /* takes its place for negative amounts, if has_punishment_rate is not 0 */
    double forgetting;      /* the share of every weight that each trial takes away */
    double spread;          /* how much a new stimulus's reward changes the cells that earlier stimuli used */
    int32_t has_punishment_rate;
} kenyon_rule;

KENYON_API kenyon_error *kenyon_memory_rule(kenyon_memory *memory, kenyon_rule *rule);
KENYON_API kenyon_error *kenyon_memory_set_rule(kenyon_memory *memory, const kenyon_rule *rule);

/* Changes some of the rule's settings, and gives them all. changes is NULL, or has the keys of
 * kenyon_rule and two more, as in {"kind": "opposing", "recovery": 0.5, "punishment_rate": null}. */
KENYON_API kenyon_error *kenyon_memory_change_rule(kenyon_memory *memory, const char *changes, const char **json);

/* Lets some hours pass without a trial, in which the opposing rule's extinction fades. */
KENYON_API kenyon_error *kenyon_memory_rest(kenyon_memory *memory, double hours);

/* These give what `kenyon condition --json` and `kenyon fit --json` print, for bees that see as the model
 * does. options has "report", and the keys of the Go package conditioning's Protocol or FitRequest, as in
 * {"schedule": "reversal.csv", "bees": 30, "learning_rate": 0.2} or {"choices": "choices.csv", "folder": "colours"}. */
KENYON_API kenyon_error *kenyon_condition(kenyon_model *model, const char *options, const volatile int *stop, const char **json);
KENYON_API kenyon_error *kenyon_fit(kenyon_model *model, const char *options, const volatile int *stop, const char **json);

/* Gives what `kenyon catches --json` prints for an eye, such as "apis". viewing has "spectra", and perhaps
 * "illuminant" and "background". If it is NULL, the eye's sensitivities are given instead. */
KENYON_API kenyon_error *kenyon_catches(const char *eye, const char *viewing, const char **json);

/* Gives a memory that knows the same, and learns apart. */
KENYON_API kenyon_error *kenyon_memory_copy(kenyon_memory *memory, kenyon_memory **copy);

/* Is kenyon_memory_copy for a model that passes kenyon_memory_check. The copy takes that model's
 * lesions, so that after it is saved and loaded, kenyon_memory_model has them too. */
KENYON_API kenyon_error *kenyon_memory_copy_for(kenyon_memory *memory, kenyon_model *model, kenyon_memory **copy);

/* Stores the next place of the route. */
KENYON_API kenyon_error *kenyon_learn_place(kenyon_memory *memory, const kenyon_code *code, const char *name);

enum { KENYON_HAS_XY = 1, KENYON_HAS_Z = 2, KENYON_HAS_YAW = 4, KENYON_HAS_GLOBAL = 8, KENYON_HAS_TIME = 16 };

/* Where and when a frame was taken. All zeros is neither. */
typedef struct {
    int32_t has;                /* which values are known, as a sum of KENYON_HAS_ */
    double x, y, z, yaw;        /* metres, and any unit of angle */
    double latitude, longitude; /* degrees */
    double time;                /* seconds */
} kenyon_pose;

/* A view with what is known of it. All but the code may be zero. */
typedef struct {
    const kenyon_code *code;
    const char *name;
    kenyon_pose pose;
    kenyon_pose odometry; /* where the robot reckons it is, from any origin */
} kenyon_frame;

typedef struct {
    size_t count;
    const kenyon_frame *frames;
} kenyon_frames;

/* Describes the images at a path, as the model reads them but without their codes: names,
 * times, and the poses in @east@north@ names or EXIF GPS. */
KENYON_API kenyon_error *kenyon_frames_of(kenyon_model *model, const char *path, kenyon_frames **frames);

/* Sets the frames' poses from a table, or a GPX, TUM or KITTI file, by name, by time or else by
 * order. Unless it has a pose for every frame, it is an error and none is set. */
KENYON_API kenyon_error *kenyon_read_poses(const char *path, kenyon_frame *frames, size_t count);

/* Is kenyon_read_poses with options such as {"columns": "x=pos_x,y=pos_y"}. It gives
 * {"taken": "..."}, a sentence on the columns and units that were read. */
KENYON_API kenyon_error *kenyon_read_poses_with(const char *path, const char *options, kenyon_frame *frames, size_t count,
                                                const char **json);

/* Is kenyon_learn_place with a pose. */
KENYON_API kenyon_error *kenyon_learn_frame(kenyon_memory *memory, const kenyon_frame *frame);

typedef struct {
    const char *label;
    double score;
} kenyon_score;

typedef struct {
    int64_t index; /* in the order of learning, from 0 */
    const char *name;
    double score;
} kenyon_place;

/* What a code calls to mind. The fields for what the memory never learned are 0. */
typedef struct {
    double familiarity; /* the cosine with the nearest label's mean code */
    double valence;     /* the reward to be expected */
    size_t score_count, place_count;
    const kenyon_score *scores; /* best first */
    const kenyon_place *places; /* best first */
} kenyon_answer;

/* Every kenyon_answer that the library gives begins one of these, so cast its pointer. */
typedef struct {
    kenyon_answer answer;
    const kenyon_pose *poses; /* one for each of the places */
    double confidence;        /* from 0 to 1, that the frame was taken at the first of them */
    int32_t known;            /* 1 if that is high enough; never for a blank frame */
} kenyon_place_answer;

/* Answers a code, with at most `top` labels and `top` places. */
KENYON_API kenyon_error *kenyon_recall(kenyon_memory *memory, const kenyon_code *code, int32_t top, kenyon_answer **answer);

/* Recall that matches the last few frames together, through stops, turns and changes of speed. */
typedef struct kenyon_walk kenyon_walk;

KENYON_API kenyon_error *kenyon_walk_new(kenyon_memory *memory, int32_t frames, kenyon_walk **walk);
KENYON_API kenyon_error *kenyon_walk_recall(kenyon_walk *walk, const kenyon_code *code, int32_t top, kenyon_answer **answer);

/* options is NULL, or JSON with any of "frames" (10), "confidence" (0.9, the least that
 * is known), "exact" (false: a map of over 65,536 places draws up a shortlist), "code_only"
 * (false: true turns the second look off) and "fov" (degrees across a frame, for headings). */
KENYON_API kenyon_error *kenyon_walk_new_with(kenyon_memory *memory, const char *options, kenyon_walk **walk);

/* Is kenyon_walk_new_with for a second look that ignores what is black in mask, which may be NULL. */
KENYON_API kenyon_error *kenyon_walk_new_masked(kenyon_memory *memory, const char *options, const kenyon_image *mask, kenyon_walk **walk);

/* Gives the places of an answer as `kenyon recall --json` prints them. Those that had a second look
 * have a "confirmation" and a "shift", and with a field of view also a "heading". */
KENYON_API kenyon_error *kenyon_answer_places(const kenyon_answer *answer, const char **json);

/* Is kenyon_walk_recall with the frame's odometry. */
KENYON_API kenyon_error *kenyon_walk_recall_frame(kenyon_walk *walk, const kenyon_frame *frame, int32_t top, kenyon_answer **answer);

/* Extends a memory's places as it goes, and finds loops, as `kenyon map` does. */
typedef struct kenyon_mapper kenyon_mapper;

/* Unless path is NULL, that file is locked, and the memory is saved there every second. If it
 * exists, the memory must have been loaded from it or saved to it. options are a walk's, and
 * "recent" (10): how many of the latest different views cannot close a loop. With "keyframes"
 * (false), a frame is stored as a place only if its view is new, and its index is otherwise -1. */
KENYON_API kenyon_error *kenyon_mapper_new(kenyon_memory *memory, const char *path, const char *options, kenyon_mapper **mapper);

/* Is kenyon_mapper_new with a mask, as for kenyon_walk_new_masked. */
KENYON_API kenyon_error *kenyon_mapper_new_masked(kenyon_memory *memory, const char *path, const char *options, const kenyon_image *mask,
                                                  kenyon_mapper **mapper);

/* Answers a frame, and then learns it as the place `index`, which may be NULL. If the
 * answer is known, its first place closes a loop. */
KENYON_API kenyon_error *kenyon_mapper_add(kenyon_mapper *mapper, const kenyon_frame *frame, int32_t top, int64_t *index,
                                           kenyon_answer **answer);

/* Saves every frame that has been answered. kenyon_free does too, but cannot report an error. */
KENYON_API kenyon_error *kenyon_mapper_close(kenyon_mapper *mapper);

/* ---- Keeping a map ---- */

/* docs/reference/maps.md explains these. Those that change a map end its walks and mappers. */

/* Gives a list of the map's frames in order. Each has its place's "index", a "name" and a "walk", and
 * perhaps a "pose", a "time", "odometry" and a "loop". The index is -1 if it was not stored as a place. */
KENYON_API kenyon_error *kenyon_map_waypoints(kenyon_memory *memory, const char **json);

/* Writes the files that options name: "g2o" for the pose graph, and "tum" and "csv" for the poses. The
 * graph's errors are "position_drift", "heading_drift" and "loop_error". It gives {"warnings": [...]}. */
KENYON_API kenyon_error *kenyon_map_export(kenyon_memory *memory, const char *options, const char **json);

/* Writes an HTML page with the path, the loops and each loop's two frames. A frame is read
 * again by its name, as model reads files, unless its name and its image are among the count given. */
KENYON_API kenyon_error *kenyon_map_report(kenyon_memory *memory, kenyon_model *model, const char *path, const char *const *names,
                                           const kenyon_image *images, size_t count);

/* Replaces the poses of all the places, which must number count. Their times stay. */
KENYON_API kenyon_error *kenyon_map_set_poses(kenyon_memory *memory, const kenyon_pose *poses, size_t count);

/* Does so from an exported file that an optimiser has changed, or from a file for kenyon_read_poses_with. */
KENYON_API kenyon_error *kenyon_map_set_poses_from(kenyon_memory *memory, const char *path, const char *options);

/* Removes places and walks, such as {"places": [{"first": 10, "last": 19}], "walks": [2]}, and renumbers the rest. */
KENYON_API kenyon_error *kenyon_map_forget(kenyon_memory *memory, const char *selection);

/* Adds the walks and labels of another memory of the same model. The option "loops" (false)
 * also finds the loops between the two maps. stop is as for kenyon_encode. */
KENYON_API kenyon_error *kenyon_memory_merge(kenyon_memory *memory, kenyon_memory *other, const char *options, const volatile int *stop);

/* Saves every whole record of a damaged file in the new file target. It gives what was lost, as `kenyon memory
 * repair --json` does, and in words as "lines". like is NULL, or a memory's file with the same model and options. */
KENYON_API kenyon_error *kenyon_memory_repair(const char *path, const char *target, const char *like, const char **json);

/* ---- Routes ---- */

/* Learns one pass along the memory's route, or after an error nothing. The views face
 * along it, in order. A path may also be a folder, an archive or a video. options is
 * {"fov": 360, "aside": 0.15, "ring": {"x": 320, "y": 240, "bottom": 60, "top": 220}},
 * with the keys of the Go library's PassOptions; a new route needs "fov". mask is NULL,
 * or black over the robot's own body. */
KENYON_API kenyon_error *kenyon_learn_route(kenyon_memory *memory, kenyon_model *model, const kenyon_image *views, size_t count,
                                            const char *options, const kenyon_image *mask, const volatile int *stop);

/* A pass is kenyon_learn_route in steps, for a live camera or for views with poses. The
 * memory does not change until kenyon_pass_learn. Calls on one pass take turns. */
typedef struct kenyon_pass kenyon_pass;

KENYON_API kenyon_error *kenyon_pass_new(kenyon_memory *memory, kenyon_model *model, const char *options, const kenyon_image *mask,
                                         kenyon_pass **pass);

/* Takes the next views. poses is NULL, or has one for each image that they stand for. Views with
 * poses are kept every 0.1 m, or at the "spacing" of the options. */
KENYON_API kenyon_error *kenyon_pass_add(kenyon_pass *pass, const kenyon_image *views, size_t count, const kenyon_pose *poses,
                                         size_t pose_count, const volatile int *stop);
KENYON_API kenyon_error *kenyon_pass_learn(kenyon_pass *pass, kenyon_memory *memory);

/* Follows the route as it stood when the pilot was made. Calls on one pilot take turns. */
typedef struct kenyon_pilot kenyon_pilot;

typedef struct {
    double turn;        /* degrees to turn now, positive to the left, with the way back to the route */
    double shift;       /* how far the scene lies to the right of the matched view's, as a share of the width */
    double progress;    /* 0 where the pilot sets out, and 1 at its goal */
    double familiarity; /* about 1 for the very same view, and 0 by chance */
    int64_t index;      /* the matched view, from 0 */
    int32_t known;      /* if 0, turn is a search, and the rest are best guesses */
    int32_t arrived;
    int32_t blank;      /* the frame has nothing in it */
} kenyon_steering;

KENYON_API kenyon_error *kenyon_pilot_new(kenyon_memory *memory, kenyon_model *model, kenyon_pilot **pilot);
KENYON_API kenyon_error *kenyon_steer(kenyon_pilot *pilot, const kenyon_image *frame, kenyon_steering *steering);
KENYON_API kenyon_error *kenyon_pilot_reset(kenyon_pilot *pilot);

/* Is kenyon_pilot_new for a pilot that leads from the end of a panoramic route back to its start. */
KENYON_API kenyon_error *kenyon_pilot_new_reverse(kenyon_memory *memory, kenyon_model *model, kenyon_pilot **pilot);

/* Is kenyon_steer with the robot's own reckoning of where the frame was taken, from any origin, or NULL. */
KENYON_API kenyon_error *kenyon_steer_at(kenyon_pilot *pilot, const kenyon_image *frame, const kenyon_pose *odometry,
                                         kenyon_steering *steering);

/* Gives how familiar the last frame would be after each turn: {"turns": [...], "familiarity": [...]}. */
KENYON_API kenyon_error *kenyon_pilot_scan(kenyon_pilot *pilot, const char **json);

/* ---- The simulated world ----
 *
 * Lengths are in metres and angles in degrees. The JSON is that of the Go package world's types. */

typedef struct kenyon_world kenyon_world;

typedef struct {
    double corners[3][3]; /* x, y and height */
    double green;         /* from 0 to 1 */
} kenyon_blade;

typedef struct {
    size_t count;
    const kenyon_blade *blades;
} kenyon_blades;

/* A world comes from blades, from a MAT-file, or from a seed with a growth such as 1. */
KENYON_API kenyon_error *kenyon_world_new(const kenyon_blade *blades, size_t count, kenyon_world **world);
KENYON_API kenyon_error *kenyon_world_load(const char *path, kenyon_world **world);
KENYON_API kenyon_error *kenyon_world_generate(uint64_t seed, double growth, kenyon_world **world);
KENYON_API kenyon_error *kenyon_world_blades(kenyon_world *world, kenyon_blades **blades);

typedef struct {
    double x, y;
    double heading;     /* anticlockwise from the x axis */
    double pitch, roll; /* positive lifts the front, and the left side */
} kenyon_viewpoint;

/* Gives a KENYON_RGBA view. camera is NULL for 360×75 pixels, or such as {"fov": 296, "width": 74, "height": 19}. */
KENYON_API kenyon_error *kenyon_world_render(kenyon_world *world, const kenyon_viewpoint *viewpoint, const char *camera,
                                             kenyon_image **view);

/* Give a MAT-file's routes, or a generated world's: [{"name": "Route1", "points": [{"x": 1, "y": 2}, ...]}, ...]. */
KENYON_API kenyon_error *kenyon_routes_load(const char *path, const char **json);
KENYON_API kenyon_error *kenyon_routes_generate(uint64_t seed, const char **json);

/* Gives the poses from which one of those is learned, so far to its left: [{"x": 1, "y": 2, "heading": 90}, ...].
 * They are 0.1 m apart, unless the route's object has another "step". */
KENYON_API kenyon_error *kenyon_route_poses(const char *route, double aside, const char **json);

/* An ant on a walk. options is {"route": {...}, "protocol": "free", "camera": {...}, "seed": 0}.
 * It may add the length of a "step", and a "release" pose such as {"x": 1, "y": 2, "heading": 90}.
 * Look, choose a turn and step, until the outcome has "done": true. */
typedef struct kenyon_ant kenyon_ant;

KENYON_API kenyon_error *kenyon_ant_new(kenyon_world *world, const char *options, kenyon_ant **ant);
KENYON_API kenyon_error *kenyon_ant_view(kenyon_ant *ant, kenyon_image **view);
KENYON_API kenyon_error *kenyon_ant_step(kenyon_ant *ant, double turn);
KENYON_API kenyon_error *kenyon_ant_outcome(kenyon_ant *ant, const char **json);
KENYON_API kenyon_error *kenyon_ant_path(kenyon_ant *ant, const char **json);

/* Gives what `kenyon navigate --json` prints. options is NULL, or has keys of the Go package navigate's Options. */
KENYON_API kenyon_error *kenyon_navigate(kenyon_model *model, const char *options, const volatile int *stop, const char **json);

/* ---- Event cameras ---- */

typedef struct {
    double time; /* in seconds */
    int16_t x, y;
    int8_t polarity; /* above 0 where the light rose */
} kenyon_event;

typedef struct {
    size_t count;
    const kenyon_image *frames; /* for any function that takes images, until this is freed */
    const double *times;        /* when each begins, in seconds */
    const char *warning;        /* or "" */
} kenyon_events;

/* Cuts events, in order of time, into frames, without those of hot pixels. options is NULL
 * or a JSON object such as {"window": "33ms", "sensor": "346x260"}. */
KENYON_API kenyon_error *kenyon_cut_events(const kenyon_event *events, size_t count, const char *options, kenyon_events **frames);

/* Is kenyon_cut_events for the bytes of a file of text, .npy or .npz. */
KENYON_API kenyon_error *kenyon_read_events(const void *file, size_t size, const char *options, kenyon_events **frames);

/* ---- Other simulators ---- */

typedef struct {
    int32_t to, from;
    float weight;
} kenyon_synapse;

/* The fields are those of the Go library's Node. A vector's shape ends with two zeros. */
typedef struct {
    const char *name, *kind;
    int32_t input[3], output[3];
    int32_t side, stride;
    float leak;
    const float *bias;
    size_t synapse_count;
    const kenyon_synapse *synapses;
} kenyon_node;

typedef struct {
    size_t count;
    const kenyon_node *nodes;
} kenyon_graph;

/* Gives the chain of nodes that follows the retina of scout-snn or ranger-snn. */
KENYON_API kenyon_error *kenyon_model_graph(kenyon_model *model, kenyon_graph **graph);

#ifdef __cplusplus
}
#endif

#endif
