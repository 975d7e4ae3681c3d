#pragma once

#include "core/io/stores/tar_store.h"

#include <set>

namespace tg::webdataset {

/// What the members with one suffix hold.
enum class Content { Picture, Integer, Text, Json, Npy, Bytes };

Content contentOf(std::string_view suffix);

/// Consecutive samples of one tar.
struct Run {
    struct Column {
        std::string suffix;
        /// The samples that have it, rising, and their members.
        std::vector<int32_t> samples;
        std::vector<Result<ByteSourcePtr>> members;
        int64_t largest = 0;
        /// Set if all are .npy files with this very header, and so of one shape.
        std::string npyHeader;

        /// Null if the sample has none.
        const Result<ByteSourcePtr>* memberOf(int64_t sample) const;
    };

    Block keys;
    /// In the order in which they first occur.
    std::vector<Column> columns;
    bool isRemote = false;
};

using RunPtr = std::shared_ptr<const Run>;

/// What the first members of a tar say of it.
struct Glance {
    Glance(const TarStore& tar, Job& job);

    std::set<std::string> suffixes;
    /// Its neighbours belong together.
    bool hasSamples = false;
    /// It holds nothing but pictures, in no folder.
    bool hasOnlyPictures = false;
};

/// Groups a tar's members as the webdataset library does: neighbours whose paths agree up to the first dot of
/// their names are one sample.
class SampleReader {
public:
    explicit SampleReader(std::shared_ptr<const TarStore> tar) : m_tar(std::move(tar)) {}

    bool isDone() const { return m_isDone; }
    /// The samples among some further members. If it throws, it has not moved on.
    RunPtr next(Job& job);

    /// The members that belong to no sample.
    const std::vector<std::string>& others() const { return m_others; }
    /// The first that repeats the suffix of a neighbour, and so begins a sample with the same key.
    const std::optional<std::string>& repeated() const { return m_repeated; }

private:
    std::shared_ptr<const TarStore> m_tar;
    int64_t m_position = 0;
    bool m_isDone = false;
    std::vector<std::string> m_others;
    std::optional<std::string> m_repeated;
};

} // namespace tg::webdataset
