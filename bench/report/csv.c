/* A row for each scene, contestant and thread count. */
#include "contestants/contestant.h"
#include "report/report.h"
#include "support.h"

#include <inttypes.h>
#include <math.h>

static void write_row(FILE *file, const struct outcome *outcome, const struct result *result) {
    const double speed_up = outcome_speed_up(outcome, result);
    const struct figure seconds = samples_figure(&result->runs);
    const double figures[] = {seconds.median,
                              seconds.least,
                              seconds.most,
                              speed_up,
                              speed_up / result->threads,
                              outcome_weft_lead(outcome, result),
                              result->bytes,
                              result->sync_share,
                              result->serial_share,
                              result->allocations,
                              result->unevenness};
    fprintf(file, "%s,%zu,%s,%u,%zu,", outcome->scene->name, outcome->units,
            adapters[result->contestant].name, result->threads, result->runs.count);
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        if (!isnan(figures[i])) fprintf(file, "%.5g", figures[i]);
        fputc(',', file);
    }
    fprintf(file, "0x%016" PRIx64 "\n", result->checksum);
}

void report_csv(FILE *file, const struct run *run) {
    fputs("scene,units,contestant,threads,runs,median_seconds,least_seconds,most_seconds,speed_up,"
          "efficiency,weft_lead,bytes_a_unit,sync_share,serial_share,allocations_a_frame,"
          "slowest_over_fastest,checksum\n",
          file);
    for (size_t scene = 0; scene < run->count; scene++)
        for (size_t i = 0; i < run->outcomes[scene].count; i++)
            write_row(file, &run->outcomes[scene], &run->outcomes[scene].results[i]);
}
