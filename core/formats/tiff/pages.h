#pragma once

#include "core/formats/tiff/page_format.h"

#include <map>
#include <set>

namespace tg::tiff {

/// Where a page's segments are listed. The lists are read along with the pixels.
struct SegmentLists {
    Field offsets;
    Field byteCounts;
    Field jpegTables;
};

struct Page {
    int64_t offset = 0; ///< Of its directory.
    /// Pages that are stored alike share it.
    const PageFormat* format = nullptr;
    SegmentLists lists;
    /// Set if it is plain, and known to lie in the file in one piece.
    std::optional<int64_t> start;
    bool isReduced = false;
    bool isSubIfd = false;
    std::vector<const Page*> subIfds;
};

/// All the pages of a file. A fault in the chain ends it, and is among the problems.
class Pages {
public:
    explicit Pages(DirectoryReader& reader);
    Pages(const Pages&) = delete;
    Pages& operator=(const Pages&) = delete;

    /// The main chain.
    std::vector<const Page*> chain;
    /// Those too that are reached through SubIFDs, each after its parent.
    std::vector<const Page*> all;
    std::vector<Error> problems;
    std::vector<Error> warnings;

    bool hasDirectoryBetween(int64_t begin, int64_t end) const;

private:
    void follow(int64_t offset, int depth);
    void describe(Page& page, const Directory& directory, int depth);
    std::optional<int64_t> startOf(const Page& page);
    void fetchAhead(int64_t offset);

    DirectoryReader& m_reader;
    std::map<int64_t, Page> m_byOffset;
    std::set<PageFormat> m_formats;
    int64_t m_directoryBytes = 0;
    int64_t m_listedValues = 0;
    int64_t m_fetchedUpTo = 0;
};

} // namespace tg::tiff
