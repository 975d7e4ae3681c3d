#include "core/base/limits.h"
#include "core/engine/slicer.h"
#include "core/formats/open_source.h"
#include "core/render/plane.h"
#include "core/text/json_text.h"
#include "core/work/job.h"
#include "tests/bench/probe.h"

#include <QFile>
#include <libdeflate.h>
#include <unistd.h>

namespace tg::bench {
namespace {

/// SOURCE SLICE [BYTES]: opens the source and reads the slice into memory. Answers with its CRC-32, or with
/// that of its last BYTES.
std::string read(const std::vector<std::string>& arguments, Stopwatch& stopwatch, Job& job) {
    const Block block = stopwatch.time([&] {
        const ArrayPtr array = openSource(arguments.at(0), job)->onlyArray(job);
        return readSlice(*array, parseSlice(arguments.at(1), array->shape), job);
    });
    const int64_t size = block.data.size();
    const int64_t checked = arguments.size() > 2 ? std::min<int64_t>(std::stoll(arguments[2]), size) : size;
    return std::to_string(libdeflate_crc32(0, block.data.data() + size - checked, checked));
}

/// SOURCE: pools the array, a plane, to the size of a screen. Answers with its least and greatest value.
std::string pool(const std::vector<std::string>& arguments, Stopwatch& stopwatch, Job& job) {
    const Plane plane = stopwatch.time([&] {
        const ArrayPtr array = openSource(arguments.at(0), job)->onlyArray(job);
        const PlaneSpec spec = guessPlane(Slice::all(array->shape), false);
        return poolPlane(*array, spec, spec.allCells(), {1024, 1024}, job);
    });
    return jsonArray({jsonNumber(plane.range.low), jsonNumber(plane.range.high)});
}

/// FILE: only reads it, on all cores, into buffers that stay in the processor's cache. Answers with its size.
std::string readOnly(const std::vector<std::string>& arguments, Stopwatch& stopwatch, Job& job) {
    constexpr int64_t piece = 256 * KiB;
    QFile file(QString::fromStdString(arguments.at(0)));
    file.open(QFile::ReadOnly);
    return std::to_string(stopwatch.time([&, descriptor = file.handle()] {
        std::atomic<int64_t> total = 0;
        job.forEach(divideUp(file.size(), piece), [&](int64_t i) {
            thread_local std::vector<uint8_t> buffer(piece);
            total += pread(descriptor, buffer.data(), piece, i * piece);
        });
        return total.load();
    }));
}

const RegisteredProbe readOnlyProbe("pread", readOnly);
const RegisteredProbe readProbe("read", read);
const RegisteredProbe poolProbe("pool", pool);

} // namespace
} // namespace tg::bench
