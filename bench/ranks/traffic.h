/* What this rank sends, counted through MPI's profiling interface. */
#ifndef WEFT_BENCH_RANKS_TRAFFIC_H
#define WEFT_BENCH_RANKS_TRAFFIC_H

struct traffic {
    double messages, bytes;
};

/* Since the last call. */
struct traffic take_traffic(void);

#endif
