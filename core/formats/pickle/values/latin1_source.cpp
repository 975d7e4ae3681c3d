#include "core/formats/pickle/values/latin1_source.h"

#include "core/array/shape.h"
#include "core/base/error.h"
#include "core/work/job.h"

#include <algorithm>
#include <mutex>

namespace tg::pickle {
namespace {

/// A byte takes one or two of the text, so only counting finds its place. The counts are kept.
class Latin1Source final : public ByteSource {
public:
    Latin1Source(ByteSourcePtr text, std::optional<int64_t> size, Job& job)
        : m_text(std::move(text)), m_blocks(divideUp(m_text->sizeBound(), blockBytes)),
          m_size(size ? *size : countTo(INT64_MAX, job)) {}

    int64_t size(Job&) const override { return m_size; }
    int64_t sizeBound() const override { return m_size; }
    ReadHints hints() const override {
        ReadHints hints = m_text->hints();
        return {.mergeGap = blockBytes, .sequential = hints.sequential, .remote = hints.remote};
    }
    void verify(Job& job) const override { m_text->verify(job); }

    int64_t readSome(int64_t offset, std::span<uint8_t> out, Job& job) const override {
        const int64_t length = std::clamp<int64_t>(m_size - offset, 0, std::ssize(out));
        if (length == 0)
            return 0;
        const int64_t end = offset + length;
        if (const int64_t counted = countTo(end == m_size ? INT64_MAX : end, job);
            counted < end || counted > m_size)
            fail(ErrorKind::Damaged, "it does not have the {} bytes that its shape needs", m_size);
        std::unique_lock lock(m_mutex);
        const int64_t first = std::ranges::upper_bound(m_before, offset) - m_before.begin() - 1;
        const int64_t after = std::ranges::lower_bound(m_before, end) - m_before.begin();
        int64_t position = m_before[first];
        lock.unlock();
        // One more, as the last character may end in the next block.
        const Bytes stored = fetchText(first * blockBytes, (after - first) * blockBytes + 1, job);
        const uint8_t* const last = stored.data() + stored.size() - 1;
        for (const uint8_t* byte = stored.data(); byte <= last && position < end; ++byte) {
            if (isContinuation(*byte))
                continue;
            if (*byte > 0xc3 || (*byte >= 0x80 && (byte == last || !isContinuation(byte[1]))))
                fail(ErrorKind::Damaged, "its bytes are damaged: they are not spelt in Latin-1");
            if (position >= offset)
                out[position - offset] = *byte < 0x80 ? *byte : (*byte & 3) << 6 | (byte[1] & 0x3f);
            ++position;
        }
        if (position < end)
            fail(ErrorKind::Changed, "the file has changed since it was opened");
        return length;
    }

private:
    static constexpr int64_t blockBytes = 8 * KiB;

    static bool isContinuation(uint8_t byte) { return (byte & 0xc0) == 0x80; }

    Bytes fetchText(int64_t offset, int64_t most, Job& job) const {
        return m_text->fetch(offset, std::min(most, m_text->sizeBound() - offset), job);
    }

    /// Counts until it has `wanted` bytes or the text ends, and says how many it has.
    int64_t countTo(int64_t wanted, Job& job) const {
        std::unique_lock lock(m_mutex);
        while (m_before.back() < wanted && std::ssize(m_before) <= m_blocks) {
            const int64_t block = std::ssize(m_before) - 1;
            lock.unlock();
            job.checkCancelled();
            const Bytes stored = fetchText(block * blockBytes, MiB, job);
            lock.lock();
            if (block != std::ssize(m_before) - 1) // Another thread was quicker.
                continue;
            for (int64_t done = 0; done < stored.size(); done += blockBytes) {
                const std::span part(stored.data() + done, std::min(blockBytes, stored.size() - done));
                const auto more = std::ranges::count_if(part, [](uint8_t c) { return isContinuation(c); });
                m_before.push_back(m_before.back() + std::ssize(part) - more);
            }
        }
        return m_before.back();
    }

    ByteSourcePtr m_text;
    int64_t m_blocks;
    mutable std::mutex m_mutex;
    /// How many bytes begin before each block of the text.
    mutable std::vector<int64_t> m_before{0};
    int64_t m_size;
};

} // namespace

ByteSourcePtr latin1Source(ByteSourcePtr text, std::optional<int64_t> size, Job& job) {
    // A size that the text cannot have is the caller's to report.
    if (size && (*size > text->sizeBound() || *size < text->sizeBound() / 2))
        size.reset();
    return std::make_shared<Latin1Source>(std::move(text), size, job);
}

} // namespace tg::pickle
