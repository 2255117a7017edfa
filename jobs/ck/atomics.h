/* Atomic operations, by Concurrency Kit. None orders other accesses: that takes a fence.
 *
 * ThreadSanitizer does not see them, which keeps the library's own bookkeeping from ordering jobs
 * and so hiding users' races. */
#ifndef WEFT_JOBS_CK_ATOMICS_H
#define WEFT_JOBS_CK_ATOMICS_H

#include <ck_pr.h>

/* ck_md.h says how strongly one architecture orders memory, and ck leaves out the fences that this
 * makes needless. A cross compiler finds the host's, unless it is given another. */
#if !defined(CK_MD_RMO) && !defined(__x86_64__) && !defined(__s390x__) && !defined(__sparc__)
#error "ck_md.h is another CPU's, so Weft would have no fences: give the target's with -isystem"
#endif

#define atomic_load_32 ck_pr_load_32
#define atomic_load_64 ck_pr_load_64
#define atomic_load_ptr ck_pr_load_ptr
#define atomic_store_8 ck_pr_store_8
#define atomic_store_32 ck_pr_store_32
#define atomic_store_64 ck_pr_store_64
#define atomic_store_ptr ck_pr_store_ptr

#define atomic_add_32 ck_pr_add_32
#define atomic_add_64 ck_pr_add_64
#define atomic_sub_32 ck_pr_sub_32
#define atomic_sub_64 ck_pr_sub_64
#define atomic_or_32 ck_pr_or_32
#define atomic_or_64 ck_pr_or_64

/* These give the value before. */
#define atomic_fetch_add_32 ck_pr_faa_32
#define atomic_fetch_add_64 ck_pr_faa_64
#define atomic_swap_64 ck_pr_fas_64
#define atomic_clear_bit_64 ck_pr_btr_64

/* (target, expected, new): whether the target was as expected, and so was changed. */
#define atomic_cas_32 ck_pr_cas_32
#define atomic_cas_64 ck_pr_cas_64
/* The same, with a fourth argument that takes the value found. */
#define atomic_try_32 ck_pr_cas_32_value
#define atomic_try_64 ck_pr_cas_64_value
#define atomic_try_ptr ck_pr_cas_ptr_value

#define atomic_fence_acquire ck_pr_fence_acquire
#define atomic_fence_release ck_pr_fence_release
/* Keeps an atomic change of one word before a load of another. On x86 it costs nothing. */
#define atomic_fence_change_load ck_pr_fence_atomic_load
/* For each turn of a spinning loop. It takes no time at all on some CPUs, so never count turns. */
#define atomic_pause ck_pr_stall

#endif
