#include "measure/results.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Of a reading. Rounding starts near 1e-16, and these simulations are chaotic. */
#define TOLERANCE 1e-8

void samples_add(struct samples *samples, double value) {
    if (samples->count < MAX_SAMPLES && !isnan(value)) samples->values[samples->count++] = value;
}

static int compare_doubles(const void *a, const void *b) {
    const double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

double samples_quantile(const struct samples *samples, double share) {
    if (samples->count == 0) return NAN;
    struct samples sorted = *samples;
    qsort(sorted.values, sorted.count, sizeof *sorted.values, compare_doubles);
    const double place = share * (double)(sorted.count - 1);
    const double below = sorted.values[(size_t)place], above = sorted.values[(size_t)ceil(place)];
    return below + (above - below) * (place - floor(place));
}

double samples_median(const struct samples *samples) {
    return samples_quantile(samples, 0.5);
}

struct figure samples_figure(const struct samples *samples) {
    return (struct figure){samples_median(samples), samples_quantile(samples, 0),
                           samples_quantile(samples, 1)};
}

struct figure samples_ratio(const struct samples *over, const struct samples *under) {
    struct samples ratios = {0};
    for (size_t i = 0; i < over->count && i < under->count; i++)
        samples_add(&ratios, over->values[i] / under->values[i]);
    struct figure ratio = samples_figure(&ratios);
    ratio.median = samples_median(over) / samples_median(under);
    return ratio;
}

struct result result_blank(enum contestant contestant, unsigned threads) {
    return (struct result){.contestant = contestant,
                           .threads = threads,
                           .seconds = NAN,

                           .bytes = NAN,
                           .sync_share = NAN,
                           .serial_share = NAN,
                           .allocations = NAN,
                           .unevenness = NAN};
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

struct result outcome_best(const struct outcome *outcome, unsigned contestants, unsigned threads) {
    struct result best = result_blank(WEFT, threads);
    for (size_t i = 0; i < outcome->count; i++) {
        const struct result *result = &outcome->results[i];
        if (contestants & BIT(result->contestant) && result->threads <= threads &&
            !(result->seconds >= best.seconds))
            best = *result;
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

size_t result_differing_reading(const struct result *a, const struct result *b) {
    for (size_t i = 0; i < MOST_READINGS; i++)
        if (!(fabs(a->readings[i] - b->readings[i]) <= TOLERANCE * fabs(a->readings[i]))) return i;
    return MOST_READINGS;
}

const struct result *outcome_dissenter(const struct outcome *outcome) {
    const struct result *first = outcome->results;
    for (const struct result *other = first + 1; other < first + outcome->count; other++) {
        const bool is_twin = outcome->scene->kind == SCENE_SIMULATION && other->contestant != WEFT;
        if (result_differing_reading(first, other) < MOST_READINGS) return other;
        if (!is_twin && other->checksum != first->checksum) return other;
    }
    return NULL;
}
