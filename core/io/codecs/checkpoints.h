#pragma once

#include "core/io/codecs/inflate_cursor.h"

#include <deque>
#include <map>

namespace tg {

/// Places from which one compressed stream can be entered. All tables of a process share a fixed
/// allowance of memory: beyond it, the fullest drops every second checkpoint. Thread-safe.
class Checkpoints {
public:
    Checkpoints();
    ~Checkpoints();
    Checkpoints(const Checkpoints&) = delete;
    Checkpoints& operator=(const Checkpoints&) = delete;

    /// Cursors should stop, and be offered, at multiples of this.
    static constexpr int64_t closestSpacing = 256 * KiB;

    /// The last cursor at or before `position`, or null.
    std::shared_ptr<const InflateCursor> before(int64_t position) const;
    /// Keeps a copy if the table lacks a checkpoint there.
    void offer(const InflateCursor& cursor);
    /// Keeps a copy for a while, for a reader that may go on from where it stopped.
    void park(const InflateCursor& cursor);

private:
    size_t count() const { return m_regular.size() + m_parked.size(); }
    void thin();
    static void keepWithinAllowance();

    int64_t m_spacing = closestSpacing;
    std::map<int64_t, std::shared_ptr<const InflateCursor>> m_regular;
    std::deque<std::shared_ptr<const InflateCursor>> m_parked;
};

} // namespace tg
