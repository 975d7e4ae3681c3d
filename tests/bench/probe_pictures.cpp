#include "core/io/bytes/file_source.h"
#include "core/render/thumbnail.h"
#include "core/work/job.h"
#include "tests/bench/probe.h"

#include <fmt/format.h>

namespace tg::bench {
namespace {

/// SIDE TIMES FILE...: makes each file's thumbnail so many times, on one thread and with the file already
/// read. Answers with the width, the height and the mean green of each.
std::string makeThumbnails(const std::vector<std::string>& arguments, Stopwatch& stopwatch, Job& job) {
    const int64_t side = std::stoll(arguments.at(0)), times = std::stoll(arguments.at(1));
    std::vector<std::string> answers;
    for (const std::string& path : std::span(arguments).subspan(2)) {
        const ByteSourcePtr source = openFile(path);
        const Bytes file = source->fetch(0, source->size(job), job);
        const Image image = stopwatch.time([&] {
            for (int64_t i = 1; i < times; ++i)
                thumbnailOf(file, {side, side}, job);
            return thumbnailOf(file, {side, side}, job);
        });
        double green = 0;
        for (const Rgb pixel : image.pixels())
            green += greenOf(pixel);
        answers.push_back(fmt::format("[{}, {}, {:.3f}]", image.width(), image.height(),
                                      green / static_cast<double>(image.pixels().size())));
    }
    return fmt::format("[{}]", fmt::join(answers, ", "));
}

const RegisteredProbe thumbnailsProbe("thumbnails", makeThumbnails);

} // namespace
} // namespace tg::bench
