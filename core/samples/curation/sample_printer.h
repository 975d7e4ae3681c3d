#pragma once

#include "core/array/array.h"
#include "core/samples/curation/edit_file.h"

#include <mutex>
#include <unordered_map>

namespace tg {

/// Takes the prints of one array's samples, and finds samples by theirs. It reads none twice. Several threads
/// may use it.
class SamplePrinter {
public:
    /// `columns` are those of a table that count. Throws if it lacks one.
    SamplePrinter(const ArrayPtr& array, std::vector<std::string> columns, bool isRemote);
    /// Those of a table that can be read.
    static std::vector<std::string> columnsOf(const Array& array);

    int64_t count() const { return m_count; }
    const std::vector<std::string>& columns() const { return m_columns; }

    /// Copies are counted unless that would take too much reading.
    std::vector<SamplePrint> printsOf(const std::vector<int64_t>& indices, Job& job);
    /// The index that each now has, or `noSample` if there is any doubt. They were among `formerCount`.
    std::vector<int64_t> find(const std::vector<SavedSample>& samples, int64_t formerCount, Job& job);

private:
    /// The samples that have one print.
    struct Copies {
        int64_t count = 0;
        int64_t last = 0;
        /// As in SamplePrint, of those below a bound.
        uint32_t hash = SamplePrint::uncounted;
        uint64_t indices = 0;
    };
    using Tally = std::unordered_map<uint64_t, Copies>;

    /// Those of `indices` that have not been read.
    void read(std::vector<int64_t> indices, Job& job);
    void readPaths(Job& job);
    SamplePrint printAt(int64_t index) const;
    /// The samples that have the path of any of these, which without paths are all.
    std::vector<int64_t> candidatesFor(const std::vector<SamplePrint>& prints) const;
    Tally tally(const std::vector<SamplePrint>& prints, const std::vector<int64_t>& candidates, int64_t bound,
                Job& job);

    int64_t m_count;
    std::vector<std::string> m_columns;
    bool m_isRemote;
    std::vector<ArrayPtr> m_parts;
    ArrayPtr m_pathColumn;
    /// How many samples may be read only to count copies.
    int64_t m_allowance = 0;

    std::mutex m_mutex;
    /// 0 for a sample that has not been read.
    std::vector<uint64_t> m_contents;
    std::vector<uint32_t> m_paths;
};

} // namespace tg
