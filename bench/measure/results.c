#include "measure/results.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const unsigned projected_threads[PROJECTIONS] = {8, 16, 64};

void samples_add(struct samples *samples, double value) {
    if (samples->count < MAX_SAMPLES && !isnan(value)) samples->values[samples->count++] = value;
}

static int compare_doubles(const void *a, const void *b) {
    const double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

static double quantile(const struct samples *samples, double share) {
    if (samples->count == 0) return NAN;
    struct samples sorted = *samples;
    qsort(sorted.values, sorted.count, sizeof *sorted.values, compare_doubles);
    const double place = share * (double)(sorted.count - 1);
    const double below = sorted.values[(size_t)place], above = sorted.values[(size_t)ceil(place)];
    return below + (above - below) * (place - floor(place));
}

double samples_median(const struct samples *samples) {
    return quantile(samples, 0.5);
}

double samples_spread(const struct samples *samples) {
    return (quantile(samples, 0.75) - quantile(samples, 0.25)) / samples_median(samples);
}

struct result result_blank(enum contestant contestant, unsigned threads) {
    return (struct result){.contestant = contestant,
                           .threads = threads,
                           .seconds = NAN,
                           .spread = NAN,
                           .bytes = NAN,
                           .sync_share = NAN,
                           .serial_share = NAN,
                           .trace_cost = NAN,
                           .projected = {NAN, NAN, NAN},
                           .allocations = NAN};
}

const struct outcome *run_find(const struct run *run, const char *scene) {
    for (size_t i = 0; i < run->count; i++)
        if (strcmp(run->outcomes[i].scene->name, scene) == 0) return &run->outcomes[i];
    return NULL;
}

struct result outcome_result(const struct outcome *outcome, enum contestant contestant,
                             unsigned threads) {
    for (size_t i = 0; i < outcome->count; i++)
        if (outcome->results[i].contestant == contestant && outcome->results[i].threads == threads)
            return outcome->results[i];
    return result_blank(contestant, threads);
}

const struct result *outcome_widest(const struct outcome *outcome, unsigned cpus) {
    const struct result *widest = outcome->results;
    for (size_t i = 0; i < outcome->count; i++)
        if (outcome->results[i].contestant == WEFT && outcome->results[i].threads <= cpus)
            widest = &outcome->results[i];
    return widest;
}

double outcome_best(const struct outcome *outcome, unsigned contestants, unsigned threads) {
    double best = NAN;
    for (size_t i = 0; i < outcome->count; i++) {
        const struct result *result = &outcome->results[i];
        if (contestants & BIT(result->contestant) && result->threads <= threads)
            best = fmin(best, result->seconds);
    }
    return best;
}

double outcome_speed_up(const struct outcome *outcome, const struct result *result) {
    return outcome_result(outcome, result->contestant, 1).seconds / result->seconds;
}

double outcome_weft_lead(const struct outcome *outcome, const struct result *result) {
    if (result->contestant == WEFT) return NAN;
    return result->seconds / outcome_result(outcome, WEFT, result->threads).seconds;
}

const struct result *outcome_dissenter(const struct outcome *outcome) {
    for (size_t i = 1; i < outcome->count; i++)
        if (outcome->results[i].checksum != outcome->results[0].checksum)
            return &outcome->results[i];
    return NULL;
}
