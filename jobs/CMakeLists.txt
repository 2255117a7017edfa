weft_library(weft_jobs jobs chaos.c clock.c cpu_count.c error.c event.c loop.c memory.c parallel_for.c pool.c)
target_link_libraries(weft_jobs PRIVATE PkgConfig::WEFT_CK Threads::Threads m)
