#pragma once

#include "core/io/inflate/piece.h"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace tg::flate {

/// The pieces ahead of one reader, in order, with the threads that decode them. These are not the runtime's,
/// whose workers wait their turn to read, and they go on between reads. The reader works too while it waits,
/// so it needs none of them.
class PieceQueue {
public:
    PieceQueue(int helpers, int64_t pieceBytes) : m_mostHelpers(helpers), m_pieceBytes(pieceBytes) {}
    ~PieceQueue();

    int64_t size() const { return std::ssize(m_entries); }
    /// Only its plan may be looked at before `awaitStart`.
    const Piece& front() const { return *m_entries.front().piece; }

    void add(std::unique_ptr<Piece> piece);
    /// Waits until the front piece is decoded, and says whether it is valid. One that the helpers have
    /// not begun is given up, as the reader is faster without markers.
    bool awaitStart(Job& job);
    /// Takes the front piece, whose start has proved true and has `window` before it, once it is finished.
    std::unique_ptr<Piece> take(const Window& window, Job& job);
    void dropFront(Job& job);
    /// Keeps the memory of a piece that has been read.
    void recycle(std::unique_ptr<Piece> piece);

private:
    enum class Phase { Queued, Decoding, Decoded, Linked, Finishing, Finished, Failed };

    struct Entry {
        std::unique_ptr<Piece> piece;
        Phase phase = Phase::Queued;
    };

    using Lock = std::unique_lock<std::mutex>;

    Entry* nextTask(bool isForHelper);
    void perform(Entry& entry, Lock& lock, const std::function<bool()>& isStopped);
    void workUntil(const std::function<bool()>& isReady, Lock& lock, Job& job);
    void linkOn();
    void serve();
    std::unique_ptr<Piece> popFront(Lock& lock, Job& job);

    const size_t m_mostHelpers;
    const int64_t m_pieceBytes;
    std::mutex m_mutex;
    std::condition_variable m_changed;
    std::deque<Entry> m_entries; ///< Only the reader adds and removes them.
    std::vector<Bytes> m_spareBuffers;
    /// The furthest place that is known to be true, from which the next guess may be confirmed.
    DecoderState m_proven;
    Window m_provenWindow;
    std::atomic<bool> m_isStopping{false};
    std::vector<std::jthread> m_helpers; // Last, so that they end before the rest goes.
};

} // namespace tg::flate
