file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
weft_library(weft_jobs jobs ${sources})
target_link_libraries(weft_jobs PRIVATE PkgConfig::WEFT_CK Threads::Threads m)
# The other libraries call its private functions, even under a parent's -fvisibility=hidden.
target_compile_options(weft_jobs PRIVATE -fvisibility=default)
