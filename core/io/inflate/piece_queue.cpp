#include "core/io/inflate/piece_queue.h"

#include "core/work/job.h"

#include <algorithm>

namespace tg::flate {

PieceQueue::~PieceQueue() {
    const std::scoped_lock lock(m_mutex);
    m_isStopping = true;
    m_changed.notify_all();
}

void PieceQueue::add(std::unique_ptr<Piece> piece) {
    const std::scoped_lock lock(m_mutex);
    m_entries.push_back({std::move(piece)});
    m_changed.notify_one();
    try {
        if (m_helpers.size() < std::min(m_mostHelpers, m_entries.size()))
            m_helpers.emplace_back([this] { serve(); });
    } catch (const std::system_error&) { // Short of threads, it makes do with those that it has.
    }
}

bool PieceQueue::awaitStart(Job& job) {
    Lock lock(m_mutex);
    Entry& entry = m_entries.front();
    if (entry.phase == Phase::Queued && m_mostHelpers > 0)
        entry.phase = Phase::Failed;
    workUntil([&] { return entry.phase > Phase::Decoding; }, lock, job);
    return entry.phase != Phase::Failed;
}

std::unique_ptr<Piece> PieceQueue::take(const Window& window, Job& job) {
    Lock lock(m_mutex);
    const Entry& entry = m_entries.front();
    if (entry.phase == Phase::Decoded) {
        m_proven = entry.piece->start();
        m_provenWindow = window;
        linkOn();
    }
    workUntil([&] { return entry.phase == Phase::Finished; }, lock, job);
    return popFront(lock, job);
}

void PieceQueue::dropFront(Job& job) {
    Lock lock(m_mutex);
    std::unique_ptr<Piece> piece = popFront(lock, job);
    lock.unlock();
    recycle(std::move(piece));
}

std::unique_ptr<Piece> PieceQueue::popFront(Lock& lock, Job& job) {
    Entry& entry = m_entries.front();
    workUntil([&] { return entry.phase != Phase::Decoding && entry.phase != Phase::Finishing; }, lock, job);
    std::unique_ptr<Piece> piece = std::move(entry.piece);
    m_entries.pop_front();
    return piece;
}

void PieceQueue::recycle(std::unique_ptr<Piece> piece) {
    const std::scoped_lock lock(m_mutex);
    if (Bytes buffer = piece->release(); buffer.size() > 0)
        m_spareBuffers.push_back(std::move(buffer));
}

/// Markers can nearly double the work. So one helper goes from each piece straight on to the next, without
/// any, and where there are few threads the others leave it a piece or two.
PieceQueue::Entry* PieceQueue::nextTask(bool isForHelper) {
    const auto head =
        std::ranges::find_if(m_entries, [](const Entry& each) { return each.phase < Phase::Linked; });
    if (isForHelper && head != m_entries.end() && head->phase == Phase::Queued)
        return &*head;
    if (const auto linked = std::ranges::find(m_entries, Phase::Linked, &Entry::phase);
        linked != m_entries.end())
        return &*linked;
    const int64_t spared = m_mostHelpers < 2 ? 2 : m_mostHelpers < 4 ? 1 : 0;
    Entry* task = nullptr;
    for (auto entry = head; entry != m_entries.end(); ++entry) {
        if (entry->phase != Phase::Queued)
            continue;
        task = &*entry;
        if (entry - head > spared || entry->piece->hasTrueStart())
            break;
    }
    return task;
}

void PieceQueue::perform(Entry& entry, Lock& lock, const std::function<bool()>& isStopped) {
    Piece& piece = *entry.piece;
    if (entry.phase == Phase::Linked) {
        entry.phase = Phase::Finishing;
        lock.unlock();
        piece.finish();
        lock.lock();
        entry.phase = Phase::Finished;
    } else {
        entry.phase = Phase::Decoding;
        Bytes buffer;
        if (!m_spareBuffers.empty()) {
            buffer = std::move(m_spareBuffers.back());
            m_spareBuffers.pop_back();
        }
        lock.unlock();
        try {
            piece.decode(buffer.size() > 0 ? buffer : Bytes::allocate(m_pieceBytes), isStopped);
        } catch (const std::bad_alloc&) { // It stays invalid, and the reader needs less memory.
        }
        lock.lock();
        entry.phase = piece.plan().checkpoint ? Phase::Finished : Phase::Decoded;
        if (!piece.isValid())
            entry.phase = Phase::Failed;
        linkOn();
    }
    m_changed.notify_all();
}

/// Each guess that begins exactly where a true piece ends is true as well.
void PieceQueue::linkOn() {
    for (Entry& entry : m_entries) {
        if (entry.phase == Phase::Decoded && m_proven.isAt(entry.piece->start())) {
            entry.piece->link(m_provenWindow);
            m_proven = entry.piece->end();
            entry.phase = entry.piece->hasTrueStart() ? Phase::Finished : Phase::Linked;
            m_changed.notify_one();
        }
    }
}

void PieceQueue::workUntil(const std::function<bool()>& isReady, Lock& lock, Job& job) {
    while (!isReady()) {
        job.checkCancelled();
        if (Entry* entry = nextTask(false))
            perform(*entry, lock, [&] { return job.isCancelled(); });
        else
            job.wait(m_changed, lock, [&] { return isReady() || nextTask(false); });
    }
}

void PieceQueue::serve() {
    Lock lock(m_mutex);
    while (true) {
        m_changed.wait(lock, [&] { return m_isStopping || nextTask(true); });
        if (m_isStopping)
            return;
        Entry& entry = *nextTask(true);
        const PiecePlan& plan = entry.piece->plan();
        if (entry.phase == Phase::Queued && !plan.checkpoint && m_proven.bit >= plan.fromBit &&
            m_proven.bit < plan.toBit)
            entry.piece->beginAt(m_proven, m_provenWindow);
        perform(entry, lock, [this] { return m_isStopping.load(); });
    }
}

} // namespace tg::flate
