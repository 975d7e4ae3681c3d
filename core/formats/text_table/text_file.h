#pragma once

#include "core/formats/format.h"

namespace tg::text_table {

/// In lower case with its dot, and less any that tells of compression.
std::string extensionOf(const std::string& key);

/// The input's first characters as UTF-8. Empty if it cannot be a table under any name: it is binary, or what
/// a failed download leaves.
std::string startOfText(const Input& input);

/// A file's text as UTF-8, or as it is stored if it has no byte order mark.
struct TextFile {
    ByteSourcePtr bytes;
    int64_t begin = 0; ///< After the mark.
    bool isRecoded = false;
};

/// UTF-16 and UTF-32 are converted as far as `mostBytes`.
TextFile textOf(const Input& input, Job& job, int64_t mostBytes = INT64_MAX);

/// For a message: the start of a value, in quotes.
std::string shown(std::string_view value);

/// A fault that is found before it is known at which line of the file its block begins.
struct LineError : Error {
    /// `cause` goes on from "line 7".
    LineError(ErrorKind kind, int64_t lineInBlock, const std::string& cause)
        : Error(kind, cause), line(lineInBlock) {}

    Error inFile(int64_t firstLine) const;

    int64_t line; ///< From 0.
};

/// Whole rows of text, which are parsed together.
struct TextBlock {
    int64_t offset = 0;
    int64_t bytes = 0;
    int64_t rows = 0;
};

/// After the text of a block come this many line feeds, so that a parser need not look for the end.
inline constexpr int64_t blockPadding = 16;
/// A row may hold a cell of the largest size, and some more.
inline constexpr int64_t mostRowBytes = limits::cellBytes + 16 * MiB;

/// Followed by the padding.
Bytes readPadded(const ByteSource& text, int64_t offset, int64_t mostBytes, Job& job);

/// What a look at one block has found.
struct BlockSurvey {
    int64_t bytes = 0; ///< That the rows take.
    int64_t rows = 0;
    int64_t lines = 0;
    /// Is called for one block after the other, while the block's text still lives.
    std::function<void(int64_t firstLine)> merge;
};

struct Scan {
    int64_t offset = 0;
    int64_t firstLine = 1;
    int64_t blockBytes = MiB;
    /// Where the last whole row ends in text that begins with a row. 0 if there is none.
    std::function<size_t(std::string_view)> lastRowEnd;
    /// Several workers call it at once. It may throw LineError.
    std::function<BlockSurvey(std::string_view text, bool isLast)> survey;
};

/// Reads all of the text once, and gives the blocks that have rows. Of several faults it throws the first.
std::vector<TextBlock> scanBlocks(const ByteSource& text, const Scan& scan, Job& job);

} // namespace tg::text_table
