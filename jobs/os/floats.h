/* The floating-point state that each thread has. */
#ifndef WEFT_JOBS_OS_FLOATS_H
#define WEFT_JOBS_OS_FLOATS_H

#include <fenv.h>
#include <stdint.h>

/* A mode is the rounding, denormals and traps. Setting one may clear the exception flags. */
#ifdef FE_DFL_MODE

typedef femode_t os_float_mode;
#define os_float_mode_get fegetmode
#define os_float_mode_set fesetmode
#define os_float_flags_set fesetexcept

#else /* Before C23, and in musl, a mode comes only with its flags, and nothing turns traps on. */

typedef fenv_t os_float_mode;
#define os_float_mode_get fegetenv
#define os_float_flags_set feraiseexcept

static inline void os_float_mode_set(const os_float_mode *mode) {
    fesetenv(mode);
    feclearexcept(FE_ALL_EXCEPT);
}

#endif

/* The exception flags that are up. Reading them is much cheaper than changing them. */
static inline uint32_t os_float_flags(void) {
    return (uint32_t)fetestexcept(FE_ALL_EXCEPT);
}

static inline void os_float_flags_clear(void) {
    feclearexcept(FE_ALL_EXCEPT);
}

/* Raises the flags without causing a trap. */
static inline void os_float_flags_add(uint32_t flags) {
    if (flags & ~os_float_flags()) os_float_flags_set((int)flags);
}

/* The mode and the flags together. */
typedef fenv_t os_float_state;

/* Until the state is restored, the thread rounds to nearest, keeps denormals and has no traps. */
static inline void os_float_state_reset(os_float_state *saved) {
    fegetenv(saved);
    fesetenv(FE_DFL_ENV);
}

#define os_float_state_restore fesetenv

#endif
