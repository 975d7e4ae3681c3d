#include "app/hdf5/confinement.h"

#include "core/array/limits.h"

#include <sys/resource.h>
#include <sys/time.h>

#include <algorithm>

namespace tg::hdf5 {
namespace {

/// Of processor time, so that neither a busy machine nor a slow network uses it up.
int64_t secondsAllowed = 0;

void limit(decltype(RLIMIT_DATA) resource, rlim_t most) {
    rlimit bounds{};
    getrlimit(resource, &bounds);
    bounds.rlim_cur = std::min(most, bounds.rlim_max);
    setrlimit(resource, &bounds);
}

} // namespace

Confinement::Confinement() {
    limit(RLIMIT_CORE, 0);
    limit(RLIMIT_NOFILE, 0);
    expectToDecode(0);
}

Confinement::~Confinement() {
    secondsAllowed = 0;
    noteProgress();
    limit(RLIMIT_NOFILE, RLIM_INFINITY); // The next request brings a descriptor.
}

void expectToDecode(int64_t bytes) {
    secondsAllowed = 2 + bytes / (8 * MiB);
    noteProgress();
#ifndef __SANITIZE_ADDRESS__ // Its shadow memory counts.
    limit(RLIMIT_DATA, 3 * GiB / 2 + 4 * bytes);
#endif
}

void noteProgress() {
    const itimerval timer{.it_value = {.tv_sec = secondsAllowed}};
    setitimer(ITIMER_PROF, &timer, nullptr);
}

} // namespace tg::hdf5
