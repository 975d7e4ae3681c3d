#pragma once

#include "core/formats/format.h"
#include "core/source/records.h"
#include "tests/support/reading.h"
#include "tests/support/records.h"

#include <gmock/gmock.h>

namespace tg::test {

/// A file in memory, opened.
struct Opened {
    explicit Opened(std::string bytes)
        : source(openStoredFile({memorySource(Bytes::from(std::move(bytes))), {}}, nullptr, {}, 0, job)) {}

    std::vector<int64_t> integers(const std::string& name) {
        const Block block = readWhole(*source->require(name, job));
        return {block.values<int64_t>().begin(), block.values<int64_t>().end()};
    }
    std::string errorIn(const std::string& name) {
        return errorOf([&] { integers(name); }).message();
    }
    std::vector<std::string> problems() {
        source->index(job);
        std::vector<std::string> messages;
        for (const Error& problem : source->problems(job))
            messages.push_back(problem.message());
        return messages;
    }

    TestJob job;
    SourcePtr source;
};

} // namespace tg::test
