/* The trees of `hierarchy` and `felling`. Each is built in one go, from its root, breadth first. */
#ifndef WEFT_BENCH_SCENES_TREES_H
#define WEFT_BENCH_SCENES_TREES_H

#include "scenes/kernels.h"

#include <string.h>

enum { TREE_UNITS = 1023 };

/* A shift and a turn in the plane. */
typedef struct Pose {
    float x, y, cosine, sine;
} Pose;

/* Of a unit that is no root. */
static inline size_t tree_parent(size_t index) {
    return index - index % TREE_UNITS + (index % TREE_UNITS - 1) / 2;
}

static inline Pose tree_pose(size_t index) {
    const uint64_t bits = scramble(index);
    return (Pose){(float)(uint8_t)bits / 256, (float)(uint8_t)(bits >> 8) / 256, 0.8F,
                  bits >> 63 ? 0.6F : -0.6F};
}

static inline Pose pose_within(Pose parent, Pose own) {
    return (Pose){parent.x + parent.cosine * own.x - parent.sine * own.y,
                  parent.y + parent.sine * own.x + parent.cosine * own.y,
                  parent.cosine * own.cosine - parent.sine * own.sine,
                  parent.sine * own.cosine + parent.cosine * own.sine};
}

/* A term of the checksum. */
static inline uint64_t pose_term(const Pose *pose) {
    uint64_t words[2];
    memcpy(words, pose, sizeof words);
    return scramble(words[0] + scramble(words[1]));
}

#endif
