#include "ui/widgets/axis_controls.h"

#include "core/text/text.h"
#include "ui/state/slice_state.h"
#include "ui/state/steps.h"
#include "ui/support/text.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/look/flow_layout.h"
#include "ui/widgets/look/icons.h"
#include "ui/widgets/look/style.h"

#include "ui/state/axis_text.h"
#include <QApplication>
#include <QComboBox>
#include <QGridLayout>
#include <QLabel>
#include <QLineEdit>
#include <QSlider>
#include <QStandardItemModel>
#include <QToolButton>

namespace tg::ui {
namespace {

constexpr int mostRowsInSight = 5;
constexpr int lineGap = 3;

/// A slider counts in int, so on a very long axis each of its steps is several positions.
int64_t positionsPerStep(int64_t count) {
    return std::max<int64_t>(1, divideUp(count, INT32_MAX / 2));
}

} // namespace

AxisControls::AxisControls(const ViewState& state, JobRunner& jobs, std::function<bool()> isBusy)
    : m_whole(state), m_state(state.slicing()), m_jobs(jobs), m_seeking(jobs),
      m_indices(toolButton(tr("Indices"), tr("Show indices instead of coordinates (Ctrl+I)"), true)),
      m_stepFile(new ElidedLabel(QPalette::PlaceholderText, Qt::ElideMiddle)), m_grid(new QGridLayout),
      m_roles(new FlowLayout(12, lineGap)) {
    auto* content = new QWidget;
    auto* column = new QVBoxLayout(content);
    column->setContentsMargins(2, 0, 2, 0);
    column->setSpacing(lineGap);
    column->addLayout(m_grid);
    column->addLayout(m_roles);
    m_grid->setVerticalSpacing(lineGap);
    m_grid->setColumnStretch(1, 1);
    m_indices->setObjectName("indices");
    m_stepFile->setObjectName("stepFile");
    m_stepFile->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Preferred);
    m_grid->addWidget(m_stepFile, 0, 6);
    addTool(m_indices);
    connect(m_indices, &QToolButton::clicked, this, &AxisControls::indicesChosen);
    setWidget(content);
    setWidgetResizable(true);
    setFrameShape(QFrame::NoFrame);
    setFocusPolicy(Qt::NoFocus);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);

    m_player.setTimerType(Qt::PreciseTimer);
    connect(&m_player, &QTimer::timeout, this, [this, isBusy = std::move(isBusy)] {
        if (const auto* box = qobject_cast<QLineEdit*>(QApplication::focusWidget());
            box && (box->isModified() || box->hasSelectedText()))
            stopPlaying(); // The next frame would overwrite what is being typed.
        else if (!isBusy())
            moveTo(m_playing, (m_state.position(m_playing) + 1) % m_state.sliderRange(m_playing).count);
    });
}

void AxisControls::addTool(QWidget* tool) {
    m_roles->add(tool, Qt::AlignRight);
}

void AxisControls::addRow() {
    const auto axis = static_cast<int>(m_rows.size());
    const Row row{quietLabel(),
                  new QComboBox,
                  plainLabel(),
                  new QSlider(Qt::Horizontal),
                  new QLineEdit,
                  new QLineEdit,
                  quietLabel(),
                  toolButton({}, tr("Play through axis %1").arg(axis)),
                  std::make_shared<RulerLoader>(m_jobs, [this, axis] {
                      showCoordinates(axis);
                      reportProblem(axis);
                  })};
    row.name->setObjectName(QString("axis%1").arg(axis));
    row.coordinate->setObjectName(QString("coordinate%1").arg(axis));
    row.coordinate->setAccessibleName(tr("Coordinate on axis %1").arg(axis));
    row.coordinate->setToolTip(tr("Type a coordinate to go to it, or to the nearest"));
    row.coordinate->setAlignment(Qt::AlignRight);
    row.role->addItems(RoleChoice::names());
    row.role->setMaxVisibleItems(row.role->count());
    row.role->setToolTip(
        tr("index: one position, as an integer in the slice\nframes: a range in the slice, "
           "shown one position at a time\nmean, sum, min, max, std, norm, absmax: reduce the axis"));
    row.role->setAccessibleName(tr("Role of axis %1").arg(axis));
    row.role->setObjectName(QString("role%1").arg(axis));
    row.slider->setAccessibleName(tr("Position on axis %1").arg(axis));
    row.slider->setObjectName(QString("slider%1").arg(axis));
    row.index->setAccessibleName(tr("Index on axis %1").arg(axis));
    row.index->setAlignment(Qt::AlignRight);
    row.play->setObjectName(QString("play%1").arg(axis));
    row.play->setIcon(iconOf(Icon::Play));
    auto* named = new QHBoxLayout(new QWidget);
    named->setContentsMargins({});
    named->setSpacing(4);
    named->addWidget(row.name);
    named->addWidget(row.role);
    m_roles->add(named->parentWidget());
    for (int place = 0; QWidget * part : std::initializer_list<QWidget*>{
                            row.sliderName, row.slider, row.coordinate, row.index, row.length, row.play})
        m_grid->addWidget(part, axis, place++);
    m_rows.push_back(row);

    connect(row.role, &QComboBox::activated, this,
            [this, axis](int item) { Q_EMIT roleChosen(axis, RoleChoice::at(item)); });
    connect(row.slider, &QSlider::valueChanged, this, [this, axis](int value) {
        moveTo(axis, value * positionsPerStep(m_state.sliderRange(axis).count));
    });
    connect(row.index, &QLineEdit::editingFinished, this, [this, axis, edit = row.index] {
        if (!edit->isModified() || !canMove(axis))
            return;
        bool isNumber = false;
        const int64_t length = m_state.shape()[axis];
        const int64_t typed = std::clamp<int64_t>(edit->text().toLongLong(&isNumber), -length, length);
        const Range range = m_state.sliderRange(axis);
        moveTo(axis, isNumber ? ((typed < 0 ? typed + length : typed) - range.start) / range.step
                              : m_state.position(axis));
    });
    connect(row.coordinate, &QLineEdit::editingFinished, this, [this, axis, edit = row.coordinate] {
        const bool isTyped = edit->isModified();
        edit->setModified(false);
        if (isTyped && canMove(axis))
            seek(axis, edit->text());
    });
    connect(row.play, &QToolButton::clicked, this, [this, axis] { play(m_playing == axis ? noAxis : axis); });
}

void AxisControls::refresh() {
    const auto rank = static_cast<int>(m_state.shape().size());
    while (std::ssize(m_rows) < rank)
        addRow();
    if (m_playing != noAxis && !canMove(m_playing))
        stopPlaying();
    m_seeking.cancel();
    for (int axis = 0; axis < std::ssize(m_rows); ++axis)
        refreshRow(axis);
    m_indices->setVisible(
        std::ranges::any_of(m_rows, [](const Row& row) { return row.loader->ruler().hasCoordinates; }));
    m_indices->setChecked(m_whole.showsIndices());
    showStepFile();
    fitHeight();
}

void AxisControls::fitHeight() {
    QLayout& column = *widget()->layout();
    column.activate();
    const int whole = std::max(0, column.totalHeightForWidth(width()));
    const int line = controlHeight(fontMetrics()) + lineGap;
    setMinimumHeight(std::min(whole, 2 * line));
    setMaximumHeight(std::min(whole, mostRowsInSight * line));
}

bool AxisControls::event(QEvent* event) {
    if (event->type() == QEvent::Resize || event->type() == QEvent::LayoutRequest)
        fitHeight();
    return QScrollArea::event(event);
}

void AxisControls::refreshRow(int axis) {
    const Row& row = m_rows[axis];
    const bool exists = axis < std::ssize(m_state.shape());
    const bool hasSlider =
        exists && m_state.role(axis) <= AxisRole::Frames && m_state.sliderRange(axis).count > 0;
    row.role->parentWidget()->setVisible(exists);
    for (QWidget* widget :
         std::initializer_list<QWidget*>{row.sliderName, row.slider, row.index, row.length, row.play})
        widget->setVisible(hasSlider);
    if (!exists) {
        row.loader->clear();
        row.coordinate->hide();
        return;
    }
    // Nothing is read for a view that has no use for these controls.
    row.loader->request(m_whole.usesSlice() ? m_whole.labelledArray() : nullptr, axis,
                        m_state.sliderRange(axis), Range::only(m_state.position(axis)),
                        m_whole.showsIndices());
    showCoordinates(axis);

    const auto* roles = static_cast<QStandardItemModel*>(row.role->model());
    for (int role = 0; role < row.role->count(); ++role)
        roles->item(role)->setEnabled(m_state.allows(axis, RoleChoice::at(role).role));
    row.role->setItemText(static_cast<int>(AxisRole::Columns),
                          m_state.viewAxes() == ViewAxes::Line ? tr("x") : tr("columns"));
    row.role->setCurrentIndex(RoleChoice{m_state.role(axis), m_state.reduction()}.index());

    const Range range = m_state.sliderRange(axis);
    const int64_t length = m_state.shape()[axis];
    const QSignalBlocker blocker(row.slider);
    const int64_t perStep = positionsPerStep(range.count);
    row.slider->setRange(0, static_cast<int>((range.count - 1) / perStep));
    row.slider->setPageStep(std::max(1, row.slider->maximum() / 20));
    row.slider->setValue(static_cast<int>(m_state.position(axis) / perStep));
    row.index->setText(QString::number(range.at(m_state.position(axis))));
    const QString longest = QString::number(std::max<int64_t>(99, std::ranges::max(m_state.shape())));
    row.index->setFixedWidth(fontMetrics().horizontalAdvance(longest) + 16);
    row.length->setText("/ " + shownText(formatCount(length)));
    row.slider->setEnabled(canMove(axis));
    row.play->setEnabled(canMove(axis));
}

void AxisControls::showCoordinates(int axis) {
    const Row& row = m_rows[axis];
    const Ruler& ruler = row.loader->ruler();
    const QString name =
        ruler.name.isEmpty() || ruler.showsIndices() ? ruler.name : nameWithUnit(ruler.name, ruler.unit);
    const int widest = 10 * fontMetrics().height();
    row.name->setText(name.isEmpty() ? tr("axis %1").arg(axis)
                                     : fontMetrics().elidedText(name, Qt::ElideRight, widest));
    row.sliderName->setText(row.name->text());
    row.name->setToolTip(name.isEmpty() ? QString()
                                        : plainToolTip(tr("Axis %1: ").arg(axis) + ruler.title()));
    row.coordinate->setVisible(!ruler.showsIndices() && m_state.role(axis) <= AxisRole::Frames);
    row.coordinate->setEnabled(canMove(axis));
    row.coordinate->setText(ruler.labelAt(m_state.position(axis)));
    row.coordinate->setCursorPosition(0);
    row.coordinate->setFixedWidth(
        std::min(widest, fontMetrics().horizontalAdvance(ruler.longestLabel() + "00")) + 12);
}

void AxisControls::showStepFile() {
    const ArrayRef shown = m_whole.reshapedArray();
    const auto steps = m_whole.usesSlice() && shown.source ? shown.source->steps() : nullptr;
    const std::optional<int64_t> step = steps ? stepOnShow(*shown.array, m_state) : std::nullopt;
    m_stepFile->setVisible(step.has_value());
    if (!step)
        return;
    const auto fileOf = [](const Step& each) { return shownText(each.name).section(u'/', -1); };
    m_stepFile->setText(fileOf((*steps)[*step]));
    // By the last name, which has the most digits, so that the slider keeps its length while it is dragged.
    const int width = fontMetrics().horizontalAdvance(fileOf(steps->back()) + "00");
    m_stepFile->setFixedWidth(std::min(width, 12 * fontMetrics().height()));
}

void AxisControls::reportProblem(int axis) {
    const Ruler& ruler = m_rows[axis].loader->ruler();
    // The window has its own word for a file that has changed.
    if (ruler.problem && ruler.problem->kind() != ErrorKind::Changed)
        Q_EMIT failed(tr("The axis %1 shows indices, as its coordinates cannot be read. %2")
                          .arg(ruler.name, sentenceOf(*ruler.problem)));
}

void AxisControls::seek(int axis, const QString& typed) {
    const Axis* meaning = meaningOf(*m_whole.labelledArray(), axis);
    if (!meaning || !meaning->coordinates)
        return;
    const auto find = [sought = *meaning, range = m_state.sliderRange(axis), from = m_state.position(axis),
                       typed](Job& job) { return findCoordinate(sought, range, from, typed, job); };
    m_seeking.start({Priority::OnScreen, tr("Searching")}, find,
                    [this, axis](const Result<int64_t>& position) {
                        if (position)
                            return moveTo(axis, *position);
                        showCoordinates(axis);
                        Q_EMIT failed(sentenceOf(position.error()));
                    });
}

bool AxisControls::canMove(int axis) const {
    return axis != noAxis && axis < std::ssize(m_state.shape()) && m_state.role(axis) <= AxisRole::Frames &&
           m_state.sliderRange(axis).count > 1;
}

int AxisControls::activeAxis() const {
    if (canMove(m_lastMoved))
        return m_lastMoved;
    for (int axis = 0; axis < std::ssize(m_state.shape()); ++axis) {
        if (canMove(axis))
            return axis;
    }
    return noAxis;
}

void AxisControls::moveTo(int axis, int64_t position) {
    m_lastMoved = axis;
    Q_EMIT positionChosen(axis, position);
}

void AxisControls::step(int64_t by) {
    if (const int axis = activeAxis(); axis != noAxis)
        moveTo(axis, m_state.position(axis) + by);
}

void AxisControls::togglePlaying() {
    play(m_playing == noAxis ? activeAxis() : noAxis);
}

void AxisControls::play(int axis) {
    m_playing = axis;
    for (int other = 0; other < std::ssize(m_rows); ++other)
        m_rows[other].play->setIcon(iconOf(other == axis ? Icon::Stop : Icon::Play));
    if (axis == noAxis) {
        m_player.stop();
        return;
    }
    // A short axis takes about a second and a half; a long one plays at the screen's rate.
    m_player.start(static_cast<int>(std::clamp<int64_t>(1500 / m_state.sliderRange(axis).count, 16, 400)));
}

} // namespace tg::ui
