#pragma once

#include "core/engine/missing_values.h"
#include "core/formats/open_source.h"
#include "tests/core/matchers.h"
#include "tests/support/files.h"

#include <numeric>

namespace tg::test {

using Texts = std::vector<std::string>;
using Files = std::vector<std::pair<std::string, std::string>>;

inline std::string somePicture() {
    return readFile(fixture("picture_folder/classes/Z/10.PNG"));
}

/// The library's own are among the fixtures.
inline std::string tarOfFiles(const Files& files) {
    std::string tar;
    for (const auto& [name, contents] : files) {
        std::string header(512, '\0');
        const auto put = [&](size_t at, std::string_view text) { header.replace(at, text.size(), text); };
        put(0, name);
        put(124, fmt::format("{:011o}", contents.size()));
        put(148, "        0");
        put(257, "ustar");
        put(148, fmt::format("{:06o}", std::accumulate(header.begin(), header.end(), 0)) + '\0');
        tar += header + contents + std::string((512 - contents.size() % 512) % 512, '\0');
    }
    return tar + std::string(1024, '\0');
}

/// Opens a folder that the test fills.
class MadeSet : public testing::Test {
protected:
    void addPictures(const Texts& keys) {
        for (const std::string& key : keys)
            m_scratch.write("set/" + key, somePicture());
    }
    void add(const std::string& key, std::string_view contents) { m_scratch.write("set/" + key, contents); }
    void open(const std::string& key = {}, Listed listed = Listed::Whole) {
        m_source = openSource(m_scratch.path("set/" + key), m_job, listed);
    }

    Texts names() {
        Texts all;
        for (const ArrayPtr& array : m_source->allArrays(m_job))
            all.push_back(array->name);
        return all;
    }

    /// A class by its name, a picture by its path, and "-" for what is missing.
    Texts column(const std::string& name) {
        const ArrayPtr array = m_source->require(name, m_job);
        Array shown = array->pictures() ? *array->pictures()->paths : *array;
        shown.validity = array->validity;
        const Block values = readWithValidity(shown, wholeBox(shown.shape), m_job);
        Texts texts;
        for (int64_t i = 0; i < values.count(); ++i) {
            if (values.isMissing(i))
                texts.emplace_back("-");
            else
                texts.push_back(shown.categories ? shown.categories->at(values.values<int64_t>()[i])
                                                 : values.textAt(i));
        }
        return texts;
    }

    std::string problems() {
        std::string text;
        for (const Error& problem : m_source->problems(m_job))
            text += problem.message() + '\n';
        return text;
    }

    Scratch m_scratch;
    TestJob m_job;
    SourcePtr m_source;
};

} // namespace tg::test
