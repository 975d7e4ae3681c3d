#pragma once

#include "core/io/codecs/inflate_source.h"
#include "core/io/inflate/input.h"

#include <deque>
#include <vector>

namespace tg::flate {

/// The compressed bytes from a cursor on. They are read once and in order, however many decoders use them.
class InputQueue {
public:
    /// `stream` must outlive it.
    explicit InputQueue(const DeflateStream& stream) : m_stream(stream) {}

    /// An input that holds the overlap's bytes from `offset` on, or all that the stream has. Those before
    /// it are dropped, and it is valid until the next call.
    const Input& at(int64_t offset, Job& job);
    /// Reads on up to `end`, and gives the inputs between the two. `begin` must not have been dropped.
    std::vector<Input> between(int64_t begin, int64_t end, Job& job);

private:
    void append(int64_t length, Job& job);

    const DeflateStream& m_stream;
    std::deque<Input> m_inputs;
};

} // namespace tg::flate
