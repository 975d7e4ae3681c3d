#pragma once

#include "core/engine/slicer.h"
#include "core/formats/url/url.h"
#include "tests/core/matchers.h"
#include "tests/support/made.h"
#include "tests/support/mirror.h"

namespace tg::test {

/// An .npy file of 16 rows of 64 KiB, for a Mirror to serve.
class Served : public testing::Test {
protected:
    SourcePtr open(const std::string& url) { return openUrl(url, options, job); }
    ArrayPtr arrayAt(const Mirror& mirror) { return open(mirror.url() + "/a.npy")->onlyArray(job); }

    /// Empty if the row is right.
    std::string misreadOfRow(const Array& array, int64_t row) {
        const Box box{{row, 1, 1}, Range::all(values.shape[1])};
        return differenceBetween(readBox(array, box, job), valuesIn(values, box));
    }

    /// The file for the first request, and what `later` gives for the others.
    Mirror::Answer afterOpening(MirrorReply later, const std::string& headers = {}) const {
        return [=, this](const MirrorRequest&, size_t earlier) {
            return earlier == 0 ? MirrorReply{.body = file, .headers = headers} : later;
        };
    }
    static Mirror::Answer always(MirrorReply reply) {
        return [reply = std::move(reply)](const MirrorRequest&, size_t) { return reply; };
    }

    Random random{1};
    const Block values = randomBlock(DType::Int32, {16, 16 * KiB}, random);
    const std::string file = npyFile(values);
    UrlOptions options{
        .retry = {.stall = std::chrono::seconds(60), .firstPause = std::chrono::milliseconds(1)}};
    TestJob job;
};

} // namespace tg::test
