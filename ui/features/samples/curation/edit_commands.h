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

    /// Includes them if all are excluded.
    void toggleExclusion();
    /// Their popups open below `button` if the pointer is on it, and otherwise over the view.
    void tag(const QWidget& button);
    void relabel(const QWidget& button);
    void undo();
    void redo();
    void discard(bool onlyUnplaced);
    void tellOfFile();

private:
    /// Null if there are none, or if they cannot be edited, which the user is then told.
    EditTargetsPtr targets();
    MakeEdit editorOf(const EditTargetsPtr& targets);
    void showPopup(const QString& title, const QString& hint, ChoicePopup::Offers offers,
                   const QWidget& button);
    void goPast(const EditTargets& edited);
    void ask(EditKeeper::Task task);

    Workbench& m_workbench;
    SampleSession& m_session;
    WindowCurator& m_curator;
    QStringList m_recentTags;
    QPointer<ChoicePopup> m_popup;
};

} // namespace tg::ui
