#include "ui/features/records/record_navigator.h"

#include "core/source/records.h"
#include "core/text/text.h"
#include "ui/features/records/record_view.h"
#include "ui/support/text.h"
#include "ui/widgets/labels.h"

#include <QBoxLayout>
#include <QLabel>
#include <QSlider>
#include <QSpinBox>
#include <QToolButton>

namespace tg::ui {
namespace {

QToolButton* buttonFor(QAction* action, Qt::ArrowType arrow = Qt::NoArrow) {
    auto* button = new QToolButton;
    button->setDefaultAction(action);
    button->setAccessibleName(action->iconText());
    button->setArrowType(arrow);
    return button;
}

bool isPageShown(const Workbench& workbench) {
    const ViewKind* view = workbench.state().view();
    return view && view->traits().id == RecordView::id;
}

} // namespace

RecordNavigator::RecordNavigator(Workbench& workbench, const QList<QAction*>& extras)
    : m_workbench(workbench), m_number(new QSpinBox), m_slider(new QSlider(Qt::Horizontal)),
      m_count(plainLabel()), m_note(new ElidedLabel(QPalette::PlaceholderText)),
      m_previous(addStep(tr("Previous Record"), Qt::ALT | Qt::Key_Left, -1)),
      m_next(addStep(tr("Next Record"), Qt::ALT | Qt::Key_Right, 1)),
      m_all(new QAction(tr("All Records"), this)), m_finding(workbench.jobs()) {
    setObjectName("recordNavigator");
    m_number->setObjectName("recordNumber");
    m_number->setAccessibleName(tr("Record number"));
    m_number->setKeyboardTracking(false);
    m_number->setButtonSymbols(QAbstractSpinBox::NoButtons);
    m_number->setAlignment(Qt::AlignRight);
    m_number->setMinimumWidth(fontMetrics().horizontalAdvance("00000000"));
    // One below the first record stands for an array across them all.
    m_number->setSpecialValueText(tr("all"));
    m_slider->setAccessibleName(tr("Record"));
    m_slider->setFocusPolicy(Qt::TabFocus);
    m_count->setObjectName("recordCount");
    m_note->setObjectName("recordNote");

    m_all->setIconText(tr("All"));
    m_all->setShortcut(Qt::ALT | Qt::Key_Up);
    m_all->setToolTip(tr("This feature across all records (Alt+Up)"));
    workbench.addMenuAction(Workbench::Menu::View, m_all);

    auto* row = new QHBoxLayout;
    row->addWidget(plainLabel(tr("Record")));
    row->addWidget(buttonFor(m_previous, Qt::LeftArrow));
    row->addWidget(m_number);
    row->addWidget(buttonFor(m_next, Qt::RightArrow));
    row->addWidget(m_count);
    row->addWidget(m_slider, 1);
    row->addWidget(buttonFor(m_all));
    for (QAction* action : extras)
        row->addWidget(buttonFor(action));
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(4, 0, 4, 0);
    layout->addLayout(row);
    layout->addWidget(m_note);

    connect(m_number, &QSpinBox::valueChanged, this, &RecordNavigator::goTo);
    connect(m_all, &QAction::triggered, this, [this] { m_number->setValue(-1); });
    connect(m_slider, &QSlider::valueChanged, m_number, &QSpinBox::setValue);
    connect(&workbench, &Workbench::shownChanged, this, &RecordNavigator::follow);
    connect(&workbench.sources(), &OpenSources::changed, this, &RecordNavigator::showCount);
    follow();
}

QAction* RecordNavigator::addStep(const QString& text, const QKeySequence& shortcut, int by) {
    auto* action = new QAction(text, this);
    action->setShortcut(shortcut);
    action->setToolTip(QString("%1 (%2)").arg(text, shortcut.toString(QKeySequence::NativeText)));
    connect(action, &QAction::triggered, this, [this, by] { m_number->setValue(m_number->value() + by); });
    m_workbench.addMenuAction(Workbench::Menu::View, action);
    return action;
}

void RecordNavigator::follow() {
    const ArrayRef& shown = m_workbench.shown();
    const bool hasRecords = shown.source && shown.source->traits().hasRowGroups;
    setVisible(hasRecords);
    const bool isOurs =
        hasRecords && shown.array && shown.array->name == m_requested && shown.source == m_source.lock();
    m_source = shown.source;
    if (!isOurs) {
        m_finding.cancel();
        m_requested.clear();
        m_note->hide();
    }
    showCount();
    if (!hasRecords || !shown.array || isOurs)
        return;
    const std::string& name = shown.array->name;
    const auto inRecord = RecordName::parse(name);
    m_feature = featureIn(name);
    const QSignalBlocker blocker(m_number);
    m_number->setValue(inRecord ? static_cast<int>(std::min<int64_t>(inRecord->record, INT32_MAX)) : -1);
    showCount();
}

void RecordNavigator::showCount() {
    const SourcePtr source = m_workbench.shown().source;
    const bool hasRecords = source && source->traits().hasRowGroups;
    const RowCount count = hasRecords ? source->rowCount() : RowCount();
    const auto last = static_cast<int>(std::min<int64_t>(count.rows - 1, INT32_MAX));
    const QSignalBlocker numberBlocker(m_number);
    const QSignalBlocker sliderBlocker(m_slider);
    // A record that is not counted yet can be asked for all the same. Setting a range resets what is typed.
    if (const int most = count.isFinal ? last : INT32_MAX - 1;
        most != m_number->maximum() || m_number->minimum() != -1)
        m_number->setRange(-1, most);
    m_slider->setRange(0, std::max(last, 0));
    m_slider->setValue(m_number->value());
    m_count->setText(
        (count.isFinal ? tr("of %1") : tr("of %1 so far")).arg(shownText(formatCount(count.rows))));
    m_all->setEnabled(hasRecords && m_number->value() >= 0);
    m_previous->setEnabled(hasRecords && m_number->value() > 0);
    m_next->setEnabled(hasRecords && m_number->value() < m_number->maximum());
}

void RecordNavigator::showFeature(const ColumnSummary& feature) {
    const int record = m_number->value();
    const ArrayRef& shown = m_workbench.shown();
    if (record < 0 || !shown.source)
        return m_workbench.showSource(shown.location, ShowArray{feature.array});
    m_feature = feature.name;
    const auto find = [source = shown.source, name = RecordName{record, m_feature}.text()](Job& job) {
        return source->find(name, job);
    };
    m_finding.start({Priority::OnScreen, tr("Finding the record")}, find,
                    [this, record, elsewhere = feature.array](const Result<ArrayPtr>& found) {
                        const bool hasIt = found && *found;
                        m_requested = hasIt ? (*found)->name : elsewhere;
                        m_note->setText(found ? tr("Record %1 lacks this feature, so %2 is shown.")
                                                    .arg(QString::number(record), shownText(elsewhere))
                                              : sentenceOf(found.error()));
                        m_note->setVisible(!hasIt);
                        m_workbench.showSource(m_workbench.shown().location, ShowArray{m_requested});
                    });
}

void RecordNavigator::goTo(int record) {
    showCount();
    if (!m_workbench.shown().source || !m_workbench.shown().source->traits().hasRowGroups)
        return;
    const auto find = [source = m_workbench.shown().source, record, feature = m_feature,
                       showsPage = isPageShown(m_workbench)](Job& job) {
        if (record < 0) {
            const ArrayPtr stacked = source->find("features/" + feature, job);
            return Found(stacked ? stacked : source->find("values/" + feature, job), true);
        }
        ArrayPtr same = source->find(RecordName{record, feature}.text(), job);
        if (same && same->problem() && showsPage) // The page tells of it, among the others.
            same = nullptr;
        return Found(same ? same : mostUseful(source->arraysOfRows(record, 1, job)), same != nullptr);
    };
    m_finding.start({Priority::OnScreen, tr("Finding the record")}, find,
                    [this, record](const Result<Found>& found) { arrive(record, found); });
}

void RecordNavigator::arrive(int record, const Result<Found>& found) {
    const RowCount count = m_workbench.shown().source->rowCount();
    if (count.isFinal && record >= count.rows) { // It was asked for before the count was known.
        showCount();
        return goTo(m_number->value());
    }
    const QString feature = shownText(m_feature);
    const auto [array, isSame] = found ? *found : Found{};
    if (!found)
        m_note->setText(sentenceOf(found.error()));
    else if (record < 0)
        m_note->setText(tr("%1 is not one array across the records.").arg(feature));
    else if (array)
        m_note->setText(tr("Record %1 lacks %2, so another feature is shown.").arg(record).arg(feature));
    else
        m_note->setText(tr("Record %1 has no features. The view is as it was.").arg(record));
    // The page of a record stays, and needs no word on a feature that the record lacks.
    const bool showsPage = record >= 0 && isPageShown(m_workbench);
    m_note->setVisible(!array || (!isSame && !m_feature.empty() && !showsPage));
    if (array) {
        m_requested = array->name;
        m_workbench.showSource(m_workbench.shown().location,
                               ShowArray{m_requested, showsPage && !array->problem() ? RecordView::id : ""});
    }
}

} // namespace tg::ui
