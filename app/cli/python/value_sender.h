#pragma once

#include "core/os/channel.h"
#include "core/source/source.h"

#include <mutex>

namespace tg::cli {

/// Floats that NumPy lacks become float32, and numbers of which some are missing take a dtype that has NaN.
DType dtypeForNumpy(const Array& array);

/// Sends values in parts. Each is a frame of JSON with "at", "shape" and "dtype", and then one with the
/// values. Strings have a further one with their offsets, and one that marks those that are present.
class ValueSender {
public:
    ValueSender(const os::Channel& channel, Job& job) : m_channel(channel), m_job(job) {}

    /// The parts are tiles, or else items. A missing item has no part.
    void sendValues(const ArrayPtr& array, const Box& box);
    void sendNames(const Source& source);

private:
    void send(const Index& origin, Block block, bool isBinary);

    const os::Channel& m_channel;
    Job& m_job;
    std::mutex m_mutex;
};

} // namespace tg::cli
