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
        m_provenWindow.assign(window.bytes.data() + windowBytes, window.size);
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

PieceQueue::Entry* PieceQueue::nextTask() {
    const auto found = std::ranges::find_if(m_entries, [](const Entry& entry) {
        return entry.phase == Phase::Queued || entry.phase == Phase::Linked;
    });
    return found != m_entries.end() ? &*found : nullptr;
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
        entry.phase = !piece.isValid()          ? Phase::Failed
                      : piece.plan().checkpoint ? Phase::Linked
                                                : Phase::Decoded;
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
            entry.phase = Phase::Linked;
            m_changed.notify_one();
        }
    }
}

void PieceQueue::workUntil(const std::function<bool()>& isReady, Lock& lock, Job& job) {
    while (!isReady()) {
        job.checkCancelled();
        if (Entry* entry = nextTask())
            perform(*entry, lock, [&] { return job.isCancelled(); });
        else
            job.wait(m_changed, lock, [&] { return isReady() || nextTask(); });
    }
}

void PieceQueue::serve() {
    Lock lock(m_mutex);
    while (true) {
        m_changed.wait(lock, [&] { return m_isStopping || nextTask(); });
        if (m_isStopping)
            return;
        perform(*nextTask(), lock, [this] { return m_isStopping.load(); });
    }
}

} // namespace tg::flate
