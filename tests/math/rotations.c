/* What gcc 12 turns into fused multiply-adds in spite of -ffp-contract=off. It is never run. */
#include <stddef.h>

void rotate(double (*restrict points)[2], const double (*restrict turns)[2], size_t count) {
    for (size_t i = 0; i < count; i++) {
        const double x = points[i][0], y = points[i][1];
        points[i][0] = x * turns[i][0] - y * turns[i][1];
        points[i][1] = x * turns[i][1] + y * turns[i][0];
    }
}
