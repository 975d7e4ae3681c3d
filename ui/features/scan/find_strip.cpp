#include "ui/features/scan/find_strip.h"

#include "ui/support/text.h"
#include "ui/views/view.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/look/icons.h"
#include "ui/widgets/menus/context_menu.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QToolButton>

namespace tg::ui {

FindStrip::FindStrip(Workbench& workbench, Scans& scans)
    : m_workbench(workbench), m_finder(new Finder(workbench, scans, this)), m_kind(new QComboBox),
      m_threshold(new QLineEdit), m_scope(new QComboBox), m_status(new ElidedLabel),
      m_place(new ElidedLabel(QPalette::PlaceholderText)), m_omissions(new Banner),
      m_consent(m_omissions->addButton(tr("Read"), tr("Search these arrays too"))) {
    // In the order of Query::Kind.
    m_kind->addItems(
        {tr("NaN or Inf"), tr("NaN"), tr("Inf"), tr("Minimum"), tr("Maximum"), tr("Above"), tr("Below")});
    m_kind->setAccessibleName(tr("What to find"));
    m_kind->installEventFilter(this);
    m_threshold->setAccessibleName(tr("Threshold"));
    m_threshold->setPlaceholderText(tr("number"));
    m_threshold->setMaximumWidth(fontMetrics().horizontalAdvance("-0.00000e-000"));
    // In the order of Finder::Scope.
    m_scope->addItems({tr("in all sources"), tr("in this source"), tr("in this array")});
    m_scope->setAccessibleName(tr("Where to look"));
    m_status->claimRoom();
    m_consent->setObjectName("findConsent");
    m_omissions->label().setObjectName("findOmissions");
    workbench.addStrip(m_omissions);
    QToolButton* previous = toolButton({}, tr("Previous match (Shift+F3)"));
    QToolButton* next = toolButton({}, tr("Next match (F3)"));
    QToolButton* close = iconButton(Icon::Close, tr("Close the search (Esc)"));
    previous->setArrowType(Qt::LeftArrow);
    next->setArrowType(Qt::RightArrow);

    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(2, 0, 2, 0);
    const std::initializer_list<std::pair<QWidget*, const char*>> controls{
        {plainLabel(tr("Find")), ""}, {m_kind, "findKind"},       {m_threshold, "findThreshold"},
        {m_scope, "findScope"},       {previous, "findPrevious"}, {next, "findNext"},
        {m_status, "findStatus"},     {m_place, "findPlace"},     {close, "findClose"}};
    for (const auto& [control, name] : controls) {
        control->setObjectName(name);
        row->addWidget(control, control == m_place ? 1 : 0);
    }
    hide();

    addCommand(tr("&Find Values…"), QKeySequence("Ctrl+Shift+F"), [this] {
        open();
        m_kind->setFocus();
    })->setObjectName("findValues");
    connect(next, &QToolButton::clicked,
            addCommand(tr("Find &Next"), Qt::Key_F3, [this] { step(Direction::Forward); }),
            &QAction::trigger);
    connect(previous, &QToolButton::clicked,
            addCommand(tr("Find &Previous"), QKeySequence("Shift+F3"), [this] { step(Direction::Backward); }),
            &QAction::trigger);
    connect(close, &QToolButton::clicked, this, &FindStrip::dismiss);
    connect(m_kind, &QComboBox::currentIndexChanged, this, &FindStrip::readQuery);
    connect(m_scope, &QComboBox::currentIndexChanged, this, &FindStrip::readQuery);
    connect(m_threshold, &QLineEdit::textChanged, this, &FindStrip::readQuery);
    connect(m_consent, &QPushButton::clicked, this, [this] {
        m_finder->allowCostlyReads();
        step(Direction::Forward);
    });
    ContextMenu::offer(*this, [this](ContextMenu& menu) {
        if (const QString match = m_finder->place(); !match.isEmpty())
            menu.addCopy(tr("Copy Match"), match);
        if (const QString count = m_finder->status(); !count.isEmpty())
            menu.addCopy(tr("Copy Count"), count);
    });
    connect(m_finder, &Finder::changed, this, &FindStrip::refresh);
    connect(&workbench, &Workbench::findWanted, this, &FindStrip::findInShownArray);
}

QAction* FindStrip::addCommand(const QString& text, const QKeySequence& shortcut,
                               const std::function<void()>& act) {
    auto* action = new QAction(text, this);
    action->setShortcut(shortcut);
    action->setEnabled(false);
    connect(action, &QAction::triggered, this, act);
    connect(&m_workbench, &Workbench::shownChanged, action,
            [this, action] { action->setEnabled(!m_workbench.sources().all().empty()); });
    m_workbench.addMenuAction(Workbench::Menu::Analyse, action);
    return action;
}

/// A number that is typed after choosing Above or Below is the threshold.
bool FindStrip::eventFilter(QObject*, QEvent* event) {
    static const QRegularExpression number(u"\\A[-.0-9]\\z"_qs);
    if (event->type() != QEvent::KeyPress || m_threshold->isHidden() ||
        !static_cast<QKeyEvent*>(event)->text().contains(number))
        return false;
    m_threshold->setFocus();
    m_threshold->setText(static_cast<QKeyEvent*>(event)->text());
    return true;
}

void FindStrip::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Escape)
        dismiss();
    else if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
        step(event->modifiers().testFlag(Qt::ShiftModifier) ? Direction::Backward : Direction::Forward);
    else
        QWidget::keyPressEvent(event);
}

void FindStrip::open() {
    if (isHidden()) {
        show();
        readQuery();
    }
}

void FindStrip::dismiss() {
    if (View* view = m_workbench.currentView())
        view->setFocus();
    hide();
    readQuery();
}

void FindStrip::readQuery() {
    const auto kind = static_cast<Query::Kind>(m_kind->currentIndex());
    const bool hasThreshold = kind == Query::Kind::Above || kind == Query::Kind::Below;
    m_threshold->setVisible(hasThreshold);
    const auto query = attempt([&] {
        return Query{kind, hasThreshold
                               ? Threshold::parse(withDecimalPoint(m_threshold->text()).toStdString())
                               : Threshold()};
    });
    m_refusal = query ? QString() : tr("Type a number, such as -0.5 or 1e30");
    m_finder->seek(query && !isHidden() ? std::optional(*query) : std::nullopt,
                   static_cast<Finder::Scope>(m_scope->currentIndex()));
}

void FindStrip::step(Direction direction) {
    open();
    if (m_refusal.isEmpty())
        m_finder->step(direction);
    else
        m_threshold->setFocus();
}

void FindStrip::findInShownArray(FindTarget sought) {
    using enum Query::Kind;
    const Query::Kind kind = sought == FindTarget::Nan   ? NaN
                             : sought == FindTarget::Inf ? Inf
                             : sought == FindTarget::Min ? Minimum
                                                         : Maximum;
    m_scope->setCurrentIndex(static_cast<int>(Finder::Scope::Array));
    m_kind->setCurrentIndex(static_cast<int>(kind));
    open();
    if (m_finder->awaitsConsent()) // The link is there because the user had this array read.
        m_finder->allowCostlyReads();
    step(Direction::Forward);
}

void FindStrip::refresh() {
    m_status->setText(m_refusal.isEmpty() ? m_finder->status() : m_refusal);
    m_place->setText(m_finder->place());
    m_omissions->follow(isHidden() ? QString() : m_finder->omissions(), false);
    m_consent->setVisible(m_finder->awaitsConsent());
}

} // namespace tg::ui
