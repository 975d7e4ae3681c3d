#include "ui/features/samples/curation/edit_commands.h"
#include "ui/features/samples/curation/index_clipboard.h"
#include "ui/features/samples/sample_tools.h"
#include "ui/support/text.h"
#include "ui/widgets/labels.h"

#include <QBoxLayout>
#include <QMenu>
#include <QShortcutEvent>
#include <QToolButton>

namespace tg::ui {
namespace {

/// The actions of curation, and their row of buttons in the pane of the current sample.
class EditControls final : public QWidget {
public:
    EditControls(Workbench& workbench, SampleTools& tools)
        : m_workbench(workbench), m_session(workbench.samples()), m_tools(tools),
          m_commands(*new EditCommands(workbench)), m_clipboard(workbench), m_menu(new QMenu(&workbench)),
          m_buttons(new QHBoxLayout(this)) {
        m_buttons->setContentsMargins({});
        m_buttons->setSpacing(3);
        addEditing();
        if (auto* duplicates = workbench.findChild<QAction*>("excludeDuplicates"))
            m_menu->addAction(duplicates);
        addHistory();
        addListing();
        addUpkeep();
        auto* opener = new QAction(tr("Edit"), this);
        opener->setObjectName("editSamples");
        opener->setToolTip(tr("Exclude, tag and relabel samples. The source is never changed"));
        opener->setMenu(m_menu);
        tools.addButton(opener);

        WindowCurator::of(workbench).changed = [this] {
            m_commands.arrive();
            follow();
        };
        for (const auto signal :
             {&SampleSession::activeChanged, &SampleSession::choiceChanged, &SampleSession::selectionChanged})
            connect(&m_session, signal, this, &EditControls::follow);
        follow();
    }

protected:
    /// An action does not say what has triggered it, but hears of its key just before.
    bool eventFilter(QObject*, QEvent* event) override {
        if (event->type() == QEvent::Shortcut)
            m_isByKey = !static_cast<QShortcutEvent*>(event)->isAmbiguous();
        return false;
    }

private:
    bool takeKey() { return std::exchange(m_isByKey, false); }

    QAction* makeAction(const char* name, const QString& text, const QList<QKeySequence>& keys,
                        const std::function<void()>& trigger) {
        auto* action = new QAction(text, this);
        action->setObjectName(name);
        action->setShortcuts(keys);
        connect(action, &QAction::triggered, this, trigger);
        m_menu->addAction(action);
        return action;
    }

    /// Its keys work in the views of samples, and on these buttons.
    QAction* offer(const char* name, const QString& text, const QList<QKeySequence>& keys,
                   const std::function<void()>& trigger) {
        QAction* action = makeAction(name, text, keys, trigger);
        m_tools.addSampleAction(action);
        addAction(action);
        return action;
    }

    void separate() { m_tools.addSampleAction(m_menu->addSeparator()); }

    QToolButton* buttonFor(QAction* action, const QString& text, const QString& help) {
        QToolButton* button =
            toolButton(text, tr("%1 (%2)").arg(help, action->shortcut().toString(QKeySequence::NativeText)));
        button->setObjectName(action->objectName() + "Button");
        button->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
        // A click leaves the keys with the view.
        button->setFocusPolicy(Qt::TabFocus);
        connect(button, &QToolButton::clicked, action, &QAction::trigger);
        connect(action, &QAction::enabledChanged, button, &QWidget::setEnabled);
        m_buttons->addWidget(button);
        return button;
    }

    void addEditing() {
        separate();
        m_exclude = offer("excludeSamples", tr("Exclude"), {Qt::Key_X, Qt::Key_Delete},
                          [this] { m_commands.toggleExclusion(takeKey()); });
        m_exclude->setAutoRepeat(false);
        m_tag =
            offer("tagSamples", tr("Tag…"), {Qt::Key_T}, [this] { m_commands.tag(*m_tagButton, takeKey()); });
        m_relabel = offer("relabelSamples", tr("Relabel…"), {Qt::Key_L},
                          [this] { m_commands.relabel(*m_relabelButton, takeKey()); });
        for (QAction* action : {m_exclude, m_tag, m_relabel})
            action->installEventFilter(this);
        m_excludeButton =
            buttonFor(m_exclude, tr("Exclude"), tr("Exclude the samples, or include them again"));
        // So that the others stay put when its word changes.
        m_excludeButton->setFixedWidth(m_excludeButton->sizeHint().width() + 4);
        m_tagButton = buttonFor(m_tag, tr("Tag"), tr("Add or remove a tag"));
        m_relabelButton = buttonFor(m_relabel, tr("Relabel"), tr("Give the samples another label"));
    }

    void addHistory() {
        m_undo = offer("undoEdit", {}, {QKeySequence("Ctrl+Z")}, [this] { m_commands.undo(); });
        m_redo = offer("redoEdit", {}, {QKeySequence("Ctrl+Shift+Z")}, [this] { m_commands.redo(); });
        // Edits are also made from the panels. A text box keeps these keys for itself.
        for (QAction* action : {m_undo, m_redo})
            action->setShortcutContext(Qt::WindowShortcut);
        buttonFor(m_undo, tr("Undo"), tr("Undo the last edit"));
    }

    void addListing() {
        separate();
        m_hide = offer("hideExcluded", tr("Hide Excluded"), {Qt::Key_H}, [this] {
            m_session.change([](SampleChoice& choice) { choice.rows.hidesExcluded ^= true; });
        });
        m_hide->setCheckable(true);
        m_copy = offer("copyIndices", tr("Copy Indices"), {QKeySequence("Ctrl+Shift+I")},
                       [this] { m_clipboard.copy(); });
        m_paste = offer("pasteIndices", tr("Paste Indices"), {QKeySequence("Ctrl+V")},
                        [this] { m_clipboard.paste(); });
    }

    /// These are too seldom wanted for the views' context menu.
    void addUpkeep() {
        m_menu->addSeparator();
        m_discardUnplaced = makeAction("discardUnapplied", tr("Discard Unapplied Edits"), {},
                                       [this] { m_commands.discard(true); });
        m_discard =
            makeAction("discardEdits", tr("Discard All Edits"), {}, [this] { m_commands.discard(false); });
        m_whereKept =
            makeAction("whereEditsAre", tr("Where Edits Are Kept"), {}, [this] { m_commands.tellOfFile(); });
        for (QAction* action : {m_discardUnplaced, m_discard, m_whereKept})
            m_workbench.addMenuAction(Workbench::Menu::Samples, action);
    }

    void followStep(QAction& action, const QString& verb, const std::string& title) {
        const EditKeeper* keeper = m_commands.keeper();
        action.setText(title.empty() ? verb : shortActionText(verb + ": " + shownText(title), fontMetrics()));
        // A step that is still being made can be taken back too.
        action.setEnabled(keeper && (!title.empty() || keeper->hasPendingEdits()));
    }

    void follow() {
        const EditKeeper* keeper = m_commands.keeper();
        const EditLedger::State none;
        const EditLedger::State& state = keeper ? keeper->state() : none;
        const bool hasContent = keeper && m_session.content();
        for (QAction* action : {m_exclude, m_tag, m_relabel})
            action->setEnabled(m_commands.hasTargets());
        m_exclude->setText(m_commands.areTargetsExcluded() ? tr("Include") : tr("Exclude"));
        m_excludeButton->setText(m_exclude->text());
        followStep(*m_undo, tr("Undo"), state.undoTitle);
        followStep(*m_redo, tr("Redo"), state.redoTitle);
        m_hide->setChecked(m_session.choice().rows.hidesExcluded);
        for (QAction* action : {m_hide, m_copy, m_paste})
            action->setEnabled(hasContent);
        m_discardUnplaced->setVisible(state.unplaced > 0);
        m_discard->setEnabled(state.unplaced > 0 || (state.edits && !state.edits->empty()));
        m_whereKept->setEnabled(!state.path.empty());
    }

    Workbench& m_workbench;
    SampleSession& m_session;
    SampleTools& m_tools;
    EditCommands& m_commands;
    IndexClipboard m_clipboard;
    QMenu* m_menu;
    QHBoxLayout* m_buttons;
    QAction* m_exclude = nullptr;
    QAction* m_tag = nullptr;
    QAction* m_relabel = nullptr;
    QAction* m_undo = nullptr;
    QAction* m_redo = nullptr;
    QAction* m_hide = nullptr;
    QAction* m_copy = nullptr;
    QAction* m_paste = nullptr;
    QAction* m_discardUnplaced = nullptr;
    QAction* m_discard = nullptr;
    QAction* m_whereKept = nullptr;
    QToolButton* m_excludeButton = nullptr;
    QToolButton* m_tagButton = nullptr;
    QToolButton* m_relabelButton = nullptr;
    bool m_isByKey = false;
};

} // namespace

void installCuration(Workbench& workbench, SampleTools& tools) {
    tools.addToSamplePane(new EditControls(workbench, tools));
}

} // namespace tg::ui
