#pragma once

#include "core/work/runtime.h"

namespace tg::test {

/// Nothing stays in the cache and every tile is as small as may be, with more threads than work.
inline constexpr Resources tinyResources{.memory = 1, .threads = 3};

namespace detail {
struct OwnRuntime {
    Runtime ownRuntime;
};
} // namespace detail

/// A job with a runtime of its own, and so with an empty cache.
class TestJob : private detail::OwnRuntime, public Job {
public:
    explicit TestJob(Resources resources = {.threads = 2}, Priority priority = Priority::Background)
        : OwnRuntime{Runtime(resources)}, Job(ownRuntime, priority) {}
};

} // namespace tg::test
