#include "core/io/inflate/kept_readers.h"

#include <algorithm>

// Ending a reader waits for its threads, so each is let go only after the lock.
namespace tg::flate {

KeptReaders& KeptReaders::instance() {
    static auto* const readers = new KeptReaders; // Never destroyed, as a static source may outlive it.
    return *readers;
}

ReaderPtr KeptReaders::take(const DeflateStream& stream, int64_t offset, int64_t otherStart) {
    const std::scoped_lock lock(m_mutex);
    Place* best = nullptr;
    for (Place& place : m_places) {
        if (place.stream == &stream && place.idleSince != Clock::time_point::max() &&
            place.reader->begin() <= offset &&
            place.reader->cursor().position() + Checkpoints::closestSpacing >= otherStart &&
            (!best || place.reader->begin() > best->reader->begin()))
            best = &place;
    }
    if (!best)
        return nullptr;
    best->idleSince = Clock::time_point::max();
    return best->reader;
}

bool KeptReaders::admit(const DeflateStream& stream, const ReaderPtr& reader) {
    // Many streams that are read in turn would otherwise throw away each other's work.
    constexpr std::chrono::milliseconds grace(50);
    Place replaced;
    const std::scoped_lock lock(m_mutex);
    Place& oldest = *std::ranges::min_element(m_places, {}, &Place::idleSince);
    if (oldest.idleSince > Clock::now() - grace)
        return false;
    replaced = std::exchange(oldest, Place{&stream, reader, Clock::time_point::max()});
    return true;
}

void KeptReaders::giveBack(const ReaderPtr& reader, bool isReusable) {
    const std::scoped_lock lock(m_mutex);
    Place& place = *std::ranges::find(m_places, reader, &Place::reader);
    if (isReusable)
        place.idleSince = Clock::now();
    else
        place = {};
}

void KeptReaders::forget(const DeflateStream& stream) {
    std::array<Place, most> forgotten;
    const std::scoped_lock lock(m_mutex);
    for (size_t i = 0; i < most; ++i) {
        if (m_places[i].stream == &stream)
            std::swap(m_places[i], forgotten[i]);
    }
}

} // namespace tg::flate
