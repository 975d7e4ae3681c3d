#pragma once

#include "core/base/limits.h"
#include "core/io/inflate/block_decoder.h"

#include <deque>
#include <vector>

namespace tg::flate {

/// The bytes before some place that a match may copy. Near the start of a member there are fewer.
struct Window {
    int64_t size = 0;
    std::array<uint8_t, windowBytes> bytes{}; ///< The last `size` of them count.

    /// Takes what lies before `end`, up to which the member has `memberBytes`.
    void assign(const uint8_t* end, int64_t memberBytes);
    void copyBefore(uint8_t* end) const;
};

/// What a stream has inflated to so far.
struct Progress {
    int64_t position = 0;
    int64_t memberBytes = 0;
    uint32_t checksum = 0; ///< Of the member's bytes.
};

/// A place from which a stream can be entered.
struct Checkpoint {
    DecoderState decoder;
    Progress progress;
    Window window;
    /// How many bytes had been inflated in a row, if a reader stopped here.
    int64_t runBytes = 0;

    int64_t position() const { return progress.position; }
};

using CheckpointPtr = std::shared_ptr<const Checkpoint>;

/// The checkpoints of one stream, at most one in each stretch of some length. All tables of a process share
/// a fixed allowance of memory: beyond it, the fullest doubles that length. Thread-safe.
class Checkpoints {
public:
    Checkpoints();
    ~Checkpoints();
    Checkpoints(const Checkpoints&) = delete;
    Checkpoints& operator=(const Checkpoints&) = delete;

    /// Checkpoints should be offered this far apart, at its multiples if possible.
    static constexpr int64_t closestSpacing = 256 * KiB;

    /// The last at or before `position`, or null.
    CheckpointPtr before(int64_t position) const;
    /// The first from a compressed `bit` on, and a later one about `bytes` beyond it. Null if there are no
    /// two.
    std::pair<CheckpointPtr, CheckpointPtr> spanFrom(int64_t bit, int64_t bytes) const;

    /// Whether the stretch around `position` has none yet.
    bool lacks(int64_t position) const;
    void offer(CheckpointPtr checkpoint);
    /// Keeps it for a while, for a reader that may go on from where it stopped.
    void park(CheckpointPtr checkpoint);

private:
    size_t count() const { return m_regular.size() + m_parked.size(); }
    /// Where a checkpoint at `position` belongs, if its stretch has none.
    std::optional<ptrdiff_t> vacancyFor(int64_t position) const;
    void thin();
    static void keepWithinAllowance();

    int64_t m_spacing = closestSpacing;
    std::vector<CheckpointPtr> m_regular; ///< In order.
    std::deque<CheckpointPtr> m_parked;
};

} // namespace tg::flate
