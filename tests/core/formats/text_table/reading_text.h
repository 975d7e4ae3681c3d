#pragma once

#include "core/engine/cells.h"
#include "core/formats/format.h"
#include "tests/support/reading.h"

#include <gmock/gmock.h>

namespace tg::test {

inline SourcePtr openText(std::string text, Job& job, const std::string& name = "a.csv", int depth = 0) {
    return openStoredFile({memorySource(Bytes::from(std::move(text))), {}}, nullptr, name, depth, job);
}

/// "name dtype: 1|--|3", with "--" for a missing value.
inline std::string columnText(const Array& column, Job& job) {
    std::string text = fmt::format("{} {}:", column.name, column.typeName());
    const Cells cells(column, wholeBox(column.shape), job);
    for (int64_t i = 0; i < cells.count(); ++i)
        text += (i == 0 ? " " : "|") + (cells.isMissing(i) ? "--" : cells.textAt(i));
    return text;
}

struct TextRead {
    /// Each as `columnText` gives it, with "; " between them. Or else the error.
    std::string columns;
    /// The warnings and the columns' notes.
    std::string messages;
};

inline TextRead readText(const std::string& text, const std::string& name = "a.csv", int depth = 0) {
    TestJob job;
    const Result<SourcePtr> source = attempt([&] { return openText(text, job, name, depth); });
    if (!source)
        return {source.error().message()};
    TextRead read;
    for (const Error& warning : (*source)->warnings(job))
        read.messages += warning.message() + "\n";
    for (const ArrayPtr& column : (*source)->allArrays(job)) {
        read.columns += (read.columns.empty() ? "" : "; ") + columnText(*column, job);
        for (const std::string& note : column->notes)
            read.messages += note + "\n";
    }
    return read;
}

struct TextCase {
    std::string text;
    std::string columns;
    /// Words of the message. Without them there must be none.
    std::string message;
};

inline void expectReadings(const std::vector<TextCase>& cases, const std::string& name = "a.csv") {
    for (const auto& [text, columns, message] : cases) {
        SCOPED_TRACE(text);
        const TextRead read = readText(text, name);
        EXPECT_EQ(read.columns, columns);
        if (message.empty())
            EXPECT_EQ(read.messages, "");
        else
            EXPECT_THAT(read.messages, testing::HasSubstr(message));
    }
}

/// Counts the bytes that are read of it.
class CountedText final : public ByteSource {
public:
    explicit CountedText(std::string text) : m_text(memorySource(Bytes::from(std::move(text)))) {}

    int64_t size(Job& job) const override { return m_text->size(job); }
    int64_t sizeBound() const override { return m_text->sizeBound(); }
    int64_t readSome(int64_t offset, std::span<uint8_t> out, Job& job) const override {
        const int64_t got = m_text->readSome(offset, out, job);
        bytesRead += got;
        return got;
    }

    mutable std::atomic<int64_t> bytesRead{0};

private:
    ByteSourcePtr m_text;
};

} // namespace tg::test
