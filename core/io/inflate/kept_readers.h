#pragma once

#include "core/io/inflate/inflate_reader.h"

#include <chrono>

namespace tg::flate {

using ReaderPtr = std::shared_ptr<InflateReader>;

/// The few readers of the process that may decode ahead, kept from one read to the next. Thread-safe.
class KeptReaders {
public:
    /// Enough for a comparison, or for the screen beside a scan.
    static constexpr size_t most = 2;

    static KeptReaders& instance();

    /// An idle reader of `stream` that is as good a way to `offset` as a checkpoint at `otherStart`, or null.
    ReaderPtr take(const DeflateStream& stream, int64_t offset, int64_t otherStart);
    /// Counts `reader` as taken, unless all places are in use.
    bool admit(const DeflateStream& stream, const ReaderPtr& reader);
    /// For a reader that was taken or admitted.
    void giveBack(const ReaderPtr& reader, bool isReusable);
    void forget(const DeflateStream& stream);

private:
    using Clock = std::chrono::steady_clock;

    struct Place {
        const DeflateStream* stream = nullptr;
        ReaderPtr reader;
        /// When it was given back. The greatest time while it is taken.
        Clock::time_point idleSince = Clock::time_point::min();
    };

    std::mutex m_mutex;
    std::array<Place, most> m_places;
};

} // namespace tg::flate
