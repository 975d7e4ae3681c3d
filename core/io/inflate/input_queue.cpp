#include "core/io/inflate/input_queue.h"

#include "core/work/job.h"

#include <algorithm>

namespace tg::flate {

const Input& InputQueue::at(int64_t offset, Job& job) {
    if (m_inputs.empty() || offset < m_inputs.front().offset || offset > m_inputs.back().end())
        m_inputs = {Input{offset}};
    if (m_inputs.back().end() < std::min(offset + Input::overlap, m_stream.storedBytes)) {
        // Small at first, as listing an archive reads only the header of each member.
        append(offset == 0 ? 4 * KiB : 64 * KiB, job);
    }
    while (m_inputs.size() > 1 && m_inputs[1].offset <= offset)
        m_inputs.pop_front();
    return m_inputs.front();
}

std::vector<Input> InputQueue::between(int64_t begin, int64_t end, Job& job) {
    while (m_inputs.back().end() < std::min(end, m_stream.storedBytes))
        append(std::clamp(end - begin, 64 * KiB, 256 * KiB), job);
    std::vector<Input> inputs;
    for (const Input& input : m_inputs) {
        if (input.offset <= begin)
            inputs.clear();
        if (input.offset < end)
            inputs.push_back(input);
    }
    return inputs;
}

void InputQueue::append(int64_t length, Job& job) {
    job.checkCancelled();
    const Input& last = m_inputs.back();
    // The overlap is copied, since going back is slow if the source is itself compressed.
    const int64_t kept = std::min(Input::overlap, last.bytes.size());
    Input input{last.end() - kept,
                Bytes::allocate(kept + std::min(length, m_stream.storedBytes - last.end()))};
    std::copy_n(last.at(input.offset), kept, input.bytes.writable().data());
    m_stream.source->read(m_stream.offset + last.end(), input.bytes.writable().subspan(kept), job);
    m_inputs.push_back(std::move(input));
}

} // namespace tg::flate
