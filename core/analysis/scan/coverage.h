#pragma once

#include "core/source/source.h"

namespace tg {

/// Tensor data that an answer does not cover.
struct Unread {
    std::string array; ///< Empty if no array stands for it.
    Error error;
};

/// What an answer left out. With nothing unread, the answer holds for all that was asked about.
struct Coverage {
    std::vector<Unread> unread;
    FileKinds passedOver;

    /// What lies outside the source's arrays. Whoever reads those adds the ones that fail.
    static Coverage of(const Source& source, Job& job);
    /// What an array lacks, for an answer about that one alone.
    static Coverage of(const Array& array);
    static Coverage of(const std::vector<ArrayPtr>& arrays);

    /// Takes in another source's, whose errors are said of `place`.
    void add(const Coverage& other, std::string_view place);
    bool isWhole() const { return unread.empty(); }
};

/// "3 files without tensors: 2 .md, 1 .json"
std::string describeFiles(const FileKinds& kinds);
/// The first one's reason, and how many more there are. Empty if all was read.
std::string describeUnread(const std::vector<Unread>& unread);

} // namespace tg
