#pragma once

#include "core/samples/curation/edit_file.h"
#include "core/source/source.h"

#include <mutex>
#include <unordered_map>

namespace tg {

class SamplePrinter;

/// The prints of some of an array's samples, and what they were taken of.
struct SetPrints {
    int64_t count = 0;
    std::vector<std::string> columns;
    std::unordered_map<int64_t, SamplePrint> prints;
};

/// Saved edits, set against one reading of their source.
struct PlacedEdits {
    Edits edits;
    /// By array, as the edits are.
    std::map<std::string, SetPrints> prints;
    /// Those whose samples cannot be found beyond doubt, just as they were saved.
    std::vector<SavedSet> unplaced;
    /// Why a whole set is among those.
    std::optional<Error> problem;
    /// Some were saved without theirs.
    bool hasNewPrints = false;
};

/// One reading of a source, as edits see it. Several threads may use it.
class EditedSource {
public:
    /// It reads nothing, and takes the source to have been opened just now.
    EditedSource(Location location, SourcePtr source);

    const SourcePtr& source() const { return m_source; }
    int64_t openedAt() const { return m_openedAt; }

    /// These two wait until the source has listed all its samples.
    PlacedEdits place(const std::vector<SavedSet>& sets, Job& job) const;
    SetPrints printsOf(const std::string& array, const std::vector<int64_t>& indices, Job& job) const;

    /// The array under which the edits of this one's rows are kept: the first of their arrays to be asked
    /// for.
    std::string homeOf(const std::string& array, Job& job) const;
    std::shared_ptr<const Edits::Homes> homes() const;

    /// The names that an array of labels has for its codes. May be null.
    std::shared_ptr<const Categories> classesOf(const std::string& labels, Job& job) const;

private:
    /// For these columns, or else all.
    SamplePrinter& printerOf(const std::string& array, const std::vector<std::string>* columns,
                             Job& job) const;
    bool isUntouchedSince(int64_t time, Job& job) const;
    std::vector<int64_t> placesOf(const SavedSet& set, Job& job) const;
    /// Nothing if a class has gone, and has a name that would pass for a code.
    std::optional<SampleEdit> underTodaysCode(const SavedGroup& group, Job& job) const;

    Location m_location;
    SourcePtr m_source;
    int64_t m_openedAt;
    mutable std::mutex m_mutex;
    mutable std::shared_ptr<const Edits::Homes> m_homes = std::make_shared<const Edits::Homes>();
    mutable std::map<std::pair<std::string, std::vector<std::string>>, std::shared_ptr<SamplePrinter>>
        m_printers;
};

} // namespace tg
