#pragma once

#include "core/samples/export/chosen_samples.h"
#include "core/samples/export/sample_export.h"

// The formats behind `planExport`. Each gives a plan without its notes.
namespace tg {

struct ExportContext {
    const ExportedSamples& all;
    const ClassCodes& codes;
    ExportNotes& notes;
    int64_t mostPictures;
    Job& job;

    ChosenSamples chosen(std::optional<size_t> onlySplit = {}) const {
        return {all, onlySplit, codes, notes, job};
    }
    /// For each split, a name that is safe as part of a path, and that no other has.
    std::vector<std::string> fileNamesOfSplits() const;
    /// Whether the paths of files that cannot hold a column `split` must name it.
    bool namesSplitsInPaths() const;
    /// For a target that holds images and labels alone. Throws if there are no images.
    void leaveOutColumns(std::string_view target) const;
};

/// Gives the columns of a file names that differ. The first to ask for a name gets it.
class ColumnNames {
public:
    std::string take(std::string name) {
        while (!m_taken.insert(name).second)
            name += '_';
        return name;
    }

private:
    std::set<std::string> m_taken;
};

SampleExportPlan planNpz(const ExportContext& context);
SampleExportPlan planIdx(const ExportContext& context);
SampleExportPlan planParquet(const ExportContext& context, bool hasFileForEachSplit);
SampleExportPlan planCsv(const ExportContext& context);
SampleExportPlan planClassFolders(const ExportContext& context);

} // namespace tg
