#pragma once

#include "ui/features/samples/curation/curator.h"
#include "ui/features/samples/curation/edit_keeper.h"

namespace tg::ui {

/// Those whose rows are the samples of its splits.
std::vector<ArrayPtr> arraysOf(const Dataset& dataset);

/// Keeps the edits of each open source, gives them to the session, and tells the user what went wrong.
class WindowCurator final : public Curator {
public:
    static WindowCurator& of(Workbench& workbench);

    void edit(const QString& title, const ArrayRef& readIn, const Dataset& dataset,
              std::vector<SampleRef> samples, Change change) override;

    /// Null unless the source has opened.
    EditKeeper* keeperOf(const Location& location) const;
    /// What is amiss with a source's edits, in sentences. Empty if nothing is.
    QString troubleOf(const Location& location) const;

    /// Called when a keeper has a new state.
    std::function<void()> changed;

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    struct Entry {
        std::unique_ptr<EditKeeper> keeper;
        /// The reading of which the session has the edits.
        std::weak_ptr<const Source> givenFor;
        std::weak_ptr<const Edits> given;
        /// What the user has last been told.
        QString told;
        bool hasToldOfMove = false;
        bool hasFailedToSave = false;
    };

    explicit WindowCurator(Workbench& workbench);

    void attach(const Location& location);
    void hear(const Location& location, const std::optional<Error>& refusal);
    void give(const Location& location);
    void tell(const Location& location);
    void dropClosed();
    bool mayClose();

    Workbench& m_workbench;
    std::map<Location, Entry> m_entries;
    /// The user has asked to quit, and edits were still unsaved.
    bool m_awaitsSaving = false;
    bool m_hasWarnedOfLoss = false;
};

} // namespace tg::ui
