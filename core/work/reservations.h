#pragma once

namespace tg {

/// How many reservations of the cache's memory the work on this thread lies inside. Such work
/// never waits for memory, as it would be waiting for itself. Job::forEach hands the count on.
inline thread_local int reservationsHeld = 0;

} // namespace tg
