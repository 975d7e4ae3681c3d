#include "ui/features/navigation/go_to_box.h"

#include "core/text/text.h"
#include "ui/support/text.h"
#include "ui/widgets/labels.h"

#include <QApplication>
#include <QBoxLayout>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QMenuBar>
#include <QPainter>
#include <QStyledItemDelegate>

namespace tg::ui {
namespace {

constexpr size_t mostListed = 100;
constexpr QChar commandsOnly = u'>';

/// Has the text of `Qt::UserRole` at its right end: an array's shape, or a command's keys.
class MatchDelegate final : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex&) const override {
        return {1, option.fontMetrics.height() + 8};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        const bool isSelected = option.state.testFlag(QStyle::State_Selected);
        const QFontMetrics& metrics = option.fontMetrics;
        const QRect room = option.rect.adjusted(6, 0, -6, 0);
        const QString detail =
            metrics.elidedText(index.data(Qt::UserRole).toString(), Qt::ElideRight, room.width() / 2);
        const int rest = room.width() - metrics.horizontalAdvance(detail) - metrics.height();
        if (isSelected)
            painter->fillRect(option.rect, option.palette.highlight());
        painter->setPen(option.palette.color(isSelected ? QPalette::HighlightedText : QPalette::Text));
        painter->drawText(room, Qt::AlignVCenter,
                          metrics.elidedText(index.data().toString(), Qt::ElideMiddle, rest));
        painter->setPen(
            option.palette.color(isSelected ? QPalette::HighlightedText : QPalette::PlaceholderText));
        painter->drawText(room, Qt::AlignVCenter | Qt::AlignRight, detail);
    }
};

/// The arrays whose names hold all the words. Shorter names come first, as they are the closer match.
std::vector<ArrayPtr> arraysNamed(const Source& source, const QStringList& words, Job& job) {
    constexpr int64_t mostConsidered = 200'000;
    const QString longest = words.isEmpty() ? QString() : std::ranges::max(words, {}, &QString::size);
    std::vector<ArrayPtr> arrays;
    for (const Entry& entry :
         source.search(longest.toStdString(), words.isEmpty() ? mostListed : mostConsidered, job).entries) {
        const auto holds = [&](const QString& word) {
            return containsIgnoringCase(entry.name, word.toStdString());
        };
        if (!entry.isGroup() && std::ranges::all_of(words, holds))
            arrays.push_back(entry.array);
    }
    if (!words.isEmpty())
        std::ranges::stable_sort(arrays, {}, [](const ArrayPtr& array) { return array->name.size(); });
    return arrays;
}

} // namespace

GoToBox::GoToBox(Workbench& workbench)
    : QFrame(&workbench), m_workbench(workbench), m_text(new QLineEdit), m_list(new QListWidget),
      m_hint(quietLabel()), m_searching(workbench.jobs()) {
    setFrameShape(QFrame::Box);
    setAutoFillBackground(true);
    hide();
    m_text->setObjectName("goTo");
    m_text->setAccessibleName(tr("Find an array or a command"));
    m_text->setPlaceholderText(tr("An array, such as  3 attn weight,  or a command, such as  export"));
    m_text->installEventFilter(this);
    m_list->setObjectName("goToMatches");
    m_list->setAccessibleName(tr("Matching arrays and commands"));
    m_list->setFocusProxy(m_text);
    m_list->setItemDelegate(new MatchDelegate(m_list));
    m_list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(m_text);
    layout->addWidget(m_list);
    layout->addWidget(m_hint);
    connect(m_text, &QLineEdit::textEdited, this, &GoToBox::search);
    connect(m_list, &QListWidget::itemClicked, this, &GoToBox::choose);
    connect(&workbench.sources(), &OpenSources::closed, this, [this] {
        // An array keeps its file open, so the matches go, with any that are still on their way.
        m_searching.cancel();
        list({});
        if (!isHidden())
            search();
    });
}

void GoToBox::open() {
    resize(QSize(640, 380).boundedTo(m_workbench.size() - QSize(20, 60)));
    move((m_workbench.width() - width()) / 2, 40);
    m_text->clear();
    m_commands = commandsIn(*m_workbench.menuBar());
    std::erase_if(m_commands,
                  [](const Command& command) { return command.action->objectName() == u"goToArray"; });
    if (isHidden())
        m_lastFocus = m_workbench.focusWidget();
    show();
    raise();
    m_text->setFocus();
    search();
}

void GoToBox::search() {
    m_choosesWhenFound = false;
    if (m_text->text().startsWith(commandsOnly)) {
        m_searching.cancel();
        return list({});
    }
    std::vector<std::pair<Location, SourcePtr>> sources;
    for (const OpenSource& open : m_workbench.sources().all()) {
        if (open.source)
            sources.emplace(open.location == m_workbench.shown().location ? sources.begin() : sources.end(),
                            open.location, open.source);
    }
    const auto find = [sources, words = m_text->text().split(u' ', Qt::SkipEmptyParts)](Job& job) {
        std::vector<Match> matches;
        for (const auto& [location, source] : sources) {
            for (const ArrayPtr& array : arraysNamed(*source, words, job))
                matches.push_back({location, array});
        }
        matches.resize(std::min(matches.size(), mostListed));
        return matches;
    };
    m_searching.start({}, find, [this](const Result<std::vector<Match>>& matches) {
        list(matches ? *matches : std::vector<Match>());
        if (!matches)
            m_hint->setText(sentenceOf(matches.error()));
        if (m_choosesWhenFound)
            choose();
    });
}

void GoToBox::list(std::vector<Match> arrays) {
    // So many leave the first commands in sight.
    constexpr ptrdiff_t arraysFirst = 8;
    const QString typed = m_text->text();
    m_matches = std::move(arrays);
    auto place =
        typed.isEmpty() ? m_matches.end() : m_matches.begin() + std::min(arraysFirst, std::ssize(m_matches));
    for (Command& command : commandsMatching(m_commands, typed.mid(typed.startsWith(commandsOnly) ? 1 : 0))) {
        if (command.action)
            place = m_matches.insert(place, Match{.command = std::move(command)}) + 1;
    }
    m_list->clear();
    for (const auto& [location, array, command] : m_matches) {
        const OpenSource* open = m_workbench.sources().find(location);
        const bool namesSource = open && m_workbench.sources().all().size() > 1;
        auto* item = new QListWidgetItem(array ? shownText(array->name)
                                               : command.path + (command.action->isChecked() ? "  ✓" : ""),
                                         m_list);
        const QString detail = array ? shownText(formatShape(array->shape) + " " + array->typeName()) +
                                           (namesSource ? " · " + open->title() : QString())
                                     : command.action->shortcut().toString(QKeySequence::NativeText);
        item->setData(Qt::UserRole, detail);
        item->setData(Qt::AccessibleDescriptionRole, detail);
    }
    m_list->setCurrentRow(0);
    m_hint->setText(m_matches.empty() ? tr("No array or command has such a name.")
                                      : tr("↑ ↓ choose · Enter goes · Esc closes · > lists only commands"));
}

void GoToBox::choose() {
    m_choosesWhenFound = m_searching.isRunning();
    if (m_choosesWhenFound || m_list->currentRow() < 0)
        return;
    const Match match = m_matches[m_list->currentRow()];
    leave();
    if (match.array)
        m_workbench.showSource(match.location, ShowArray{match.array->name});
    else if (match.command.action)
        match.command.action->trigger();
}

void GoToBox::leave() {
    if (m_lastFocus && m_lastFocus->isVisible())
        m_lastFocus->setFocus();
    hide();
}

bool GoToBox::eventFilter(QObject*, QEvent* event) {
    const int key = event->type() == QEvent::KeyPress ? static_cast<QKeyEvent*>(event)->key() : 0;
    if (event->type() == QEvent::FocusOut) {
        m_searching.cancel();
        hide();
    } else if (key == Qt::Key_Escape) {
        leave();
    } else if (key == Qt::Key_Return || key == Qt::Key_Enter) {
        choose();
    } else if (key == Qt::Key_Up || key == Qt::Key_Down || key == Qt::Key_PageUp || key == Qt::Key_PageDown) {
        QApplication::sendEvent(m_list, event);
    } else {
        return false;
    }
    return key != 0;
}

} // namespace tg::ui
