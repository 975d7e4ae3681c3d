#include "app/hdf5/confinement.h"

#include "core/base/limits.h"
#include "core/os/this_process.h"

namespace tg::hdf5 {
namespace {

/// Of processor time, so that neither a busy machine nor a slow network uses it up.
int64_t secondsAllowed = 0;

} // namespace

Confinement::Confinement() {
    os::forbidCoreDump();
    os::forbidOpeningFiles();
    expectToDecode(0);
}

Confinement::~Confinement() {
    secondsAllowed = 0;
    noteProgress();
    os::allowOpeningFiles(); // The next request brings a descriptor.
}

void expectToDecode(int64_t bytes) {
    secondsAllowed = 2 + bytes / (8 * MiB);
    noteProgress();
#ifndef TENSORGLASS_SANITIZED // A sanitizer's shadow memory counts.
    os::limitMemory(3 * GiB / 2 + 4 * bytes);
#endif
}

void noteProgress() {
    os::limitProcessorTime(std::chrono::seconds(secondsAllowed));
}

} // namespace tg::hdf5
