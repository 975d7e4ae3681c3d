#pragma once

#include "core/formats/twml/containers/containers.h"
#include "core/io/bytes/byte_source.h"

namespace tg::twml {

/// Damage that hides where frames begin.
struct Gap {
    Error cause;
    int64_t offset = 0;
    int64_t length = 0; ///< Up to where reading goes on.
    bool reachesEnd = false;
};

/// Where a run begins, with those of its bytes that were read with the run before. Reading them
/// again would send a gzip stream back to a checkpoint.
struct RunStart {
    int64_t offset = 0;
    Bytes ahead;
};

/// Consecutive frames in memory: the unit of parallel work, and what is read to open one record.
struct Run {
    int64_t offset = 0;
    Bytes bytes;
    std::vector<std::string_view> frames;
    std::string className;
    std::optional<Gap> gap; ///< After the frames.
    std::optional<RunStart> next;

    int64_t offsetOf(std::string_view frame) const { return offset + (frame.data() - bytes.text().data()); }
};

struct RecordFile {
    ByteSourcePtr bytes;
    Container container = Container::BackToBack;

    Run scanRun(const RunStart& start, Job& job) const;
    /// The frames of a run that was found before, with its `length` bytes.
    Run readRun(int64_t offset, int64_t length, Job& job) const;
};

} // namespace tg::twml
