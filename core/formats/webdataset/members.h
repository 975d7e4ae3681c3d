#pragma once

#include "core/formats/webdataset/shard.h"

namespace tg::webdataset {

/// The members with one suffix, over the samples of several runs.
class Members {
public:
    /// `starts` has each run's first row, and then the number of rows.
    Members(std::string suffix, std::shared_ptr<const std::vector<RunPtr>> runs,
            std::shared_ptr<const std::vector<int64_t>> starts);

    /// For the runs that have any, in their order.
    void add(size_t run, const Run::Column& column);

    const std::string& suffix() const { return m_suffix; }
    int64_t rows() const { return m_starts->back(); }
    bool lacksSome() const { return m_present < rows(); }
    int64_t largest() const { return m_largest; }
    bool isRemote() const { return m_isRemote; }
    /// Empty unless all are .npy files that begin with it.
    std::string_view npyHeader() const { return m_npyHeader; }
    /// The first `most` rows that have a member.
    std::vector<int64_t> firstRows(size_t most) const;

    std::string_view keyAt(int64_t row) const;
    /// "0007.jpg"
    std::string nameAt(int64_t row) const { return fmt::format("{}.{}", keyAt(row), m_suffix); }
    bool has(int64_t row) const { return memberAt(row) != nullptr; }

    /// A checksum covers all of a gzipped tar, so a listing and a picture on screen do without it.
    enum class Check { None, UnlessOnScreen };
    /// Decompressed, if the suffix ends in ".gz".
    Bytes read(int64_t row, int64_t mostBytes, Job& job, Check check = Check::UnlessOnScreen) const;

private:
    size_t runOf(int64_t row) const;
    const Result<ByteSourcePtr>* memberAt(int64_t row) const;

    std::string m_suffix;
    std::shared_ptr<const std::vector<RunPtr>> m_runs;
    std::shared_ptr<const std::vector<int64_t>> m_starts;
    std::map<size_t, const Run::Column*> m_columns;
    int64_t m_present = 0;
    int64_t m_largest = 0;
    bool m_isRemote = false;
    std::string_view m_npyHeader;
};

using MembersPtr = std::shared_ptr<const Members>;

/// For each suffix, in the order in which they first occur.
std::vector<MembersPtr> membersOf(std::vector<RunPtr> runs);

} // namespace tg::webdataset
