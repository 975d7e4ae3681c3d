#pragma once

#include "ui/features/samples/curation/edit_offers.h"
#include "ui/features/samples/curation/window_curator.h"
#include "ui/features/workbench.h"

#include <QPointer>

namespace tg::ui {

/// What the keys and buttons of curation do to the samples on show.
class EditCommands : public QObject {
public:
    explicit EditCommands(Workbench& workbench);

    /// Of the source on show. Null without a view of samples.
    EditKeeper* keeper() const;
    bool hasTargets() const;
    bool areTargetsExcluded() const;

    /// Includes them if all are excluded. After a key, but not a click, the next sample becomes current.
    void toggleExclusion(bool isByKey);
    /// Their popups open below `button` if the pointer is on it, and otherwise over the view.
    void tag(const QWidget& button, bool isByKey);
    void relabel(const QWidget& button, bool isByKey);
    void undo() { travel(true); }
    void redo() { travel(false); }
    /// Goes to the sample of the last step that was undone or redone, as soon as the rows show its outcome.
    void arrive();
    void discard(bool onlyUnplaced);
    void tellOfFile();

private:
    /// Null if there are none, or if they cannot be edited, which the user is then told.
    EditTargetsPtr targets(bool isByKey);
    MakeEdit editorOf(const EditTargetsPtr& targets);
    void showPopup(const QString& title, const QString& hint, ChoicePopup::Offers offers,
                   const QWidget& button);
    void goPast(const EditTargets& edited);
    void travel(bool isBackward);
    void ask(EditKeeper::Task task);

    Workbench& m_workbench;
    SampleSession& m_session;
    WindowCurator& m_curator;
    QStringList m_recentTags;
    QPointer<ChoicePopup> m_popup;
    /// A worker fills it in, and it is read once no edit is pending. Null if there is nowhere to go.
    std::shared_ptr<std::optional<EditedSample>> m_destination;
};

} // namespace tg::ui
