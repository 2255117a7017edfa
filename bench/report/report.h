/* A run, for people and for programs. */
#ifndef WEFT_BENCH_REPORT_REPORT_H
#define WEFT_BENCH_REPORT_REPORT_H

#include "measure/results.h"
#include "report/table.h"

/* The CPU, the compiler and the contestants. */
void report_setting(const struct page *page, unsigned cpus);
void report_scene(const struct page *page, const struct outcome *outcome);
/* The two tables of docs/performance.md: the examples, and the other scenes. */
void report_simulations(const struct page *page, const struct run *run);
void report_peers(const struct page *page, const struct run *run);
void report_targets(const struct page *page, const struct run *run);

void report_csv(FILE *file, const struct run *run);
/* A gnuplot script that draws scaling.svg. */
void report_chart(FILE *file, const struct run *run);

#endif
