#include "tests/fuzz/targets/inflating.h"

#include "tests/fuzz/targets/exploring.h"
#include "tests/support/inflate/streams.h"
#include "tests/support/jobs.h"

namespace tg::fuzz {

int64_t runInflate(std::string_view input) {
    constexpr int64_t mostBytes = 1 * MiB;
    if (input.empty())
        return 0;
    const auto choice = static_cast<uint8_t>(input.front());
    const auto frame = static_cast<DeflateFrame>(choice % 4 % 3);
    const test::Inflated theirs = test::inflatedByZlib(input.substr(1), frame, mostBytes);
    if (std::ssize(theirs.bytes) > mostBytes)
        return 0;

    test::TestJob job({.threads = 1});
    const DeflateStream stream = test::streamOf(input.substr(1), frame);
    const int64_t step = choice & 128 ? 3001 : 65536;
    flate::Checkpoints checkpoints;
    std::vector<std::string> faults;
    // In pieces from guesses, then from any checkpoints that this has left, then in order.
    for (const bool readsAhead : {true, true, false}) {
        flate::InflateReader reader(stream, checkpoints, nullptr);
        if (readsAhead)
            reader.readAhead(
                {.pieces = 3, .pieceBytes = 2 * flate::windowBytes + (4 * KiB << choice / 4 % 8)});
        const test::Inflated ours = test::readThrough(reader, step, job, mostBytes);
        const std::string difference = test::differenceFromZlib(ours, theirs, step);
        require(difference.empty(), difference);
        faults.push_back(ours.fault);
        require(faults.front() == faults.back(), "the error depends on the pieces");
    }
    return theirs.fault.empty() ? 1 : 0;
}

Seeds inflateSeeds() {
    using enum test::Content;
    test::Random random(1);
    Seeds seeds;
    for (const test::Content kind : {Weights, Pictures, Records, Mixed}) {
        for (const int frame : {0, 1, 2}) {
            const test::Packing packing{.frame = static_cast<DeflateFrame>(frame),
                                        .memoryLevel = 1 + frame,
                                        .memberBytes = frame == 2 ? 2500 : INT32_MAX};
            const int64_t bytes = kind == Pictures ? 120'000 : 9000;
            const auto choice = static_cast<char>(frame + (kind == Pictures ? 20 * (frame % 2) : 0));
            seeds.push_back(choice + test::deflatedByZlib(test::contentOf(kind, bytes, random), packing));
        }
    }
    return seeds;
}

} // namespace tg::fuzz
