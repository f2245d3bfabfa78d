// Marks a function whose loops gain from wide vectors. With glibc, the loader picks the widest
// version that the CPU has. No sum is reordered, so all versions give the same results.
#pragma once

#include <cstdlib>  // For __GLIBC__.

#if defined(__x86_64__) && defined(__GLIBC__)
#define CHIASM_VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define CHIASM_VECTORISED
#endif
