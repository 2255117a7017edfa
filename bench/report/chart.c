/* A panel for each scene: each contestant's speed against threads. */
#include "contestants/contestant.h"
#include "report/report.h"
#include "support.h"

#include <math.h>

enum { MOST_COLUMNS = 4, PANEL_WIDTH = 250, PANEL_HEIGHT = 190 };

/* Okabe and Ito's colours, which the colour-blind can tell apart. */
static const char *const styles[CONTESTANT_COUNT] = {
    [WEFT] = "lc '#D55E00' lw 3 pt 7",   [FLAT] = "lc '#999999' pt 4",
    [FUSED] = "lc '#999999' dt 2 pt 12", [TBB] = "lc '#CC79A7' pt 2",
    [FLECS] = "lc '#009E73' pt 9",       [FLECS_SPARSE] = "lc '#009E73' dt 2 pt 8",
    [ENTT] = "lc '#0072B2' pt 5",        [MEMCPY] = "lc '#000000' pt 1"};

/* Weft's crowded run, which no peer has, would stretch the axis. */
static bool is_drawn(const struct outcome *outcome, const struct result *result, unsigned cpus) {
    return result->threads <= cpus || result == outcome->results ||
           !isnan(outcome_result(outcome, FLAT, result->threads).seconds);
}

static unsigned contestants_in(const struct outcome *outcome) {
    unsigned present = 0;
    for (size_t i = 0; i < outcome->count; i++) present |= BIT(outcome->results[i].contestant);
    return present;
}

static void write_plot(FILE *file, unsigned contestants, const char *source) {
    for (unsigned contestant = 0; contestant < CONTESTANT_COUNT; contestant++)
        if (contestants & BIT(contestant))
            fprintf(file, "%s %s with linespoints %s ps 0.7 title '%s'",
                    contestant == WEFT ? "plot" : ",", source, styles[contestant],
                    adapters[contestant].name);
    fputc('\n', file);
}

static void write_panel(FILE *file, const struct outcome *outcome, unsigned cpus) {
    const double base = outcome->results[0].seconds;
    double slowest = 1, fastest = 1;
    unsigned most_threads = 1;
    for (const struct result *r = outcome->results; r < outcome->results + outcome->count; r++) {
        if (!is_drawn(outcome, r, cpus)) continue;
        slowest = fmin(slowest, base / r->seconds);
        fastest = fmax(fastest, base / r->seconds);
        if (r->threads > most_threads) most_threads = r->threads;
    }
    fprintf(file, "set title '%s'\nset xrange [0.85:%g]\nset yrange [%g:%g]\nset ytics %g\n",
            outcome->scene->name, 1.2 * most_threads, fmin(slowest / 1.2, 0.5),
            fmax(fastest * 1.2, 2), exp2(ceil(log2(2 * fastest / slowest) / 5)));
    write_plot(file, contestants_in(outcome), "'-'");
    for (size_t i = 0; i < outcome->count; i++) {
        const struct result *result = &outcome->results[i];
        if (is_drawn(outcome, result, cpus))
            fprintf(file, "%u %.4g\n", result->threads, base / result->seconds);
        if (i + 1 == outcome->count || result[1].contestant != result->contestant)
            fputs("e\n", file);
    }
}

void report_chart(FILE *file, const struct run *run) {
    const size_t panels = run->count + 1; /* the last holds the key */
    const size_t columns = smaller(panels, MOST_COLUMNS), rows = (panels + columns - 1) / columns;
    fprintf(file,
            "set terminal svg size %zu,%zu font 'sans,11' background '#ffffff' noenhanced\n"
            "set output 'scaling.svg'\n"
            "set multiplot layout %zu,%zu title 'Speed against threads, over Weft on %u "
            "(higher is better)'\n"
            "set logscale xy 2\nset format y '%%.3gx'\nset tics nomirror\nset border 3\n"
            "set grid ytics\nset lmargin 9\nset title offset 0,-0.7\nunset key\n",
            columns * PANEL_WIDTH, rows * PANEL_HEIGHT + 30, rows, columns,
            run->outcomes[0].results[0].threads);
    unsigned contestants = 0;
    for (size_t i = 0; i < run->count; i++) {
        write_panel(file, &run->outcomes[i], run->cpus);
        contestants |= contestants_in(&run->outcomes[i]);
    }
    fputs("unset title\nunset tics\nunset border\nset key center center reverse Left\n", file);
    write_plot(file, contestants, "1e9"); /* off the scale, so that only the key shows */
    fputs("unset multiplot\n", file);
}
