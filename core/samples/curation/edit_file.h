#pragma once

#include "core/base/location.h"
#include "core/samples/curation/edits.h"

#include <vector>

// The file that keeps the edits of one source. Its form is in docs/curation.md.
namespace tg {

/// What tells a sample from the others. Files keep it, so how it is made never changes within a version.
struct SamplePrint {
    static constexpr uint32_t uncounted = 0;
    static constexpr uint32_t unique = 1;

    uint64_t content = 0;
    /// The hash of a picture's path. It is 0 for samples without paths.
    uint32_t path = 0;
    /// One of the above, or else a hash of the indices of all the samples that are just like it.
    uint32_t copies = uncounted;
    bool operator==(const SamplePrint&) const = default;
};

struct SavedSample {
    int64_t index = 0;
    /// Nothing if it has yet to be taken.
    std::optional<SamplePrint> print;
    bool operator==(const SavedSample&) const = default;
};

/// Samples that have the same edit.
struct SavedGroup {
    SampleEdit edit;
    /// The source's names for the new labels, by their arrays. A code may change, as when a folder is added.
    std::map<std::string, std::string> classNames;
    std::vector<SavedSample> samples;
    bool operator==(const SavedGroup&) const = default;
};

/// Edits of one array, as that was when they were saved.
struct SavedSet {
    std::string array;
    int64_t count = 0;
    /// Of a table: those that the prints cover.
    std::vector<std::string> columns;
    /// When the source was opened, in microseconds. It vouches for the samples that have no print.
    int64_t openedAt = 0;
    std::vector<SavedGroup> groups;
    bool operator==(const SavedSet&) const = default;
};

struct EditFile {
    std::string source;
    /// The source's mtime in microseconds, by which it is known after a move.
    int64_t modified = 0;
    std::vector<SavedSet> sets;
};

int64_t countOf(const std::vector<SavedSet>& sets);

/// Throws Damaged, or Unsupported for a later version.
EditFile parseEditFile(std::string_view text);
std::string textOf(const EditFile& file);

/// An order, by which equal edits can be gathered.
struct EditOrder {
    bool operator()(const SampleEdit& first, const SampleEdit& second) const;
};

} // namespace tg
