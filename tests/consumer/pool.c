/* A user's program that links weft::jobs alone. */
#include <weft/jobs.h>

enum { COUNT = 1000 };

static void square(size_t begin, size_t end, void *context) {
    size_t *squares = context;
    for (size_t i = begin; i < end; i++) squares[i] = i * i;
}

int main(void) {
    size_t squares[COUNT] = {0};
    weft_pool *pool = weft_pool_create(&(weft_pool_desc){.threads = 2});
    const weft_status status = weft_parallel_for(pool, COUNT, 10, square, squares);
    weft_pool_destroy(pool);
    return status == WEFT_OK && squares[COUNT - 1] == 998001 ? 0 : 1;
}
