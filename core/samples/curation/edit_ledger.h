#pragma once

#include "core/samples/curation/edit_history.h"
#include "core/samples/curation/edit_store.h"
#include "core/samples/curation/edited_source.h"
#include "core/samples/fingerprints.h"

namespace tg {

/// The edits of one source, with their history and their file. One thread at a time may use it. Only `save`
/// writes anything.
class EditLedger {
public:
    using Change = std::function<void(const SampleRef&, SampleEdit&)>;

    struct State {
        /// The reading that the edits are of.
        std::weak_ptr<const Source> source;
        /// Null before `attach`.
        EditsPtr edits;
        std::string path;
        bool hasFile = false;
        /// Where the source lay, if the edits have followed it from there.
        std::string movedFrom;
        int64_t unplaced = 0;
        std::optional<Error> whyUnplaced;
        /// Why the file cannot be read. It is then left as it is, and no edit is taken.
        std::optional<Error> fileProblem;
        /// Empty if there is no such step.
        std::string undoTitle;
        std::string redoTitle;
        bool isUnsaved = false;
        bool mayLackPrints = false;
    };

    /// Prints that are lacking, which another thread may take while the ledger is in use.
    struct PrintOrder {
        std::shared_ptr<const EditedSource> source;
        std::map<std::string, std::vector<int64_t>> indices;
        std::map<std::string, SetPrints> taken;

        void carryOut(Job& job);
    };

    explicit EditLedger(Location location);

    State state() const;

    /// Reads the file, and finds the samples of its edits in this reading of the source. History ends here.
    void attach(const SourcePtr& source, Job& job);
    /// Takes in what another window or process has saved.
    void refresh(Job& job);
    /// Does that too, and then writes if anything is unsaved.
    void save(Job& job);

    /// `samples` are places in `splits`, which are arrays of `source`. Throws unless that is attached.
    void edit(const std::string& title, const SourcePtr& source, const std::vector<ArrayPtr>& splits,
              std::vector<SampleRef> samples, const Change& change, Job& job);
    void discard(const std::string& title, bool onlyUnplaced);
    /// Both give the sample concerned, if it is only one.
    std::optional<EditedSample> undo() { return travel(true); }
    std::optional<EditedSample> redo() { return travel(false); }

    PrintOrder lackingPrints();
    void takePrints(PrintOrder order);

private:
    void requireFile() const;
    void commit(EditStep step);
    void apply(const EditStep& step, bool isBackward);
    std::optional<EditedSample> travel(bool isBackward);
    std::vector<SavedSet> savedSets(Job& job) const;
    void adopt(PlacedEdits placed);
    void mergeFile(const std::string& text, Job& job);
    void followMove(Job& job);

    Location m_location;
    EditStore m_store;
    std::shared_ptr<const EditedSource> m_source;
    EditsPtr m_edits;
    std::map<std::string, SetPrints> m_prints;
    std::vector<SavedSet> m_unplaced;
    std::optional<Error> m_whyUnplaced;
    EditHistory m_history;

    /// The file as it was last read or written.
    std::optional<std::string> m_text;
    std::optional<Error> m_fileProblem;
    std::string m_movedFrom;
    /// The file from which the edits have come, until they are saved in their own.
    std::string m_formerFile;
    bool m_isUnsaved = false;
    bool m_mayLackPrints = false;
};

} // namespace tg
