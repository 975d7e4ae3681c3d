#include "ui/features/samples/columns/chart_list.h"

#include "core/samples/query/filter.h"
#include "ui/support/text.h"

#include <QMouseEvent>
#include <QPainter>
#include <QScrollArea>
#include <QToolTip>

namespace tg::ui {

ChartList::ChartList(Workbench& workbench)
    : m_session(workbench.samples()),
      m_loader(
          workbench, [this] { return columnsInSight(); }, [this] { update(); }) {
    setObjectName("columnCharts");
    setAccessibleName(tr("Histograms of the columns"));
    setMouseTracking(true);
    setColumns({});
    connect(&m_session, &SampleSession::choiceChanged, this, [this] { update(); });
}

void ChartList::setColumns(std::vector<ChartedColumn> columns, bool keepsRoom) {
    const auto followed = [&](int row) {
        const auto same = row < 0 || row >= std::ssize(m_columns)
                              ? columns.end()
                              : std::ranges::find(columns, m_columns[row].name, &ChartedColumn::name);
        return same != columns.end() ? static_cast<int>(same - columns.begin()) : -1;
    };
    m_cursor.row = std::max(0, followed(m_cursor.row));
    if (m_drag && followed(m_drag->start.row) != m_drag->start.row)
        m_drag.reset();
    m_hovered = {};
    m_refusal.reset();
    m_chosen.clear();
    m_columns = std::move(columns);
    if (!keepsRoom) {
        setFixedHeight(placeOf(static_cast<int>(m_columns.size())).top());
        setFocusPolicy(m_columns.empty() ? Qt::NoFocus : Qt::StrongFocus);
    }
    m_loader.lookAgain();
    update();
}

QRect ChartList::placeOf(int row) const {
    const int each = ChartPainter::heightFor(font());
    return {0, row * each, width(), each};
}

ChartPainter ChartList::painterAt(int row) const {
    return {placeOf(row), font(), palette()};
}

std::pair<int, int> ChartList::rowsIn(const QRect& area) const {
    const int each = ChartPainter::heightFor(font());
    const auto count = static_cast<int>(m_columns.size());
    if (area.isEmpty())
        return {0, 0};
    return {std::clamp(area.top() / each, 0, count), std::clamp(area.bottom() / each + 1, 0, count)};
}

std::vector<ChartedColumn> ChartList::columnsInSight() const {
    const auto [first, end] = rowsIn(visibleRegion().boundingRect());
    return {m_columns.begin() + first, m_columns.begin() + end};
}

int ChartList::barCount(int row) const {
    const std::shared_ptr<const ColumnBins> bins = chartAt(row).bins;
    return bins ? static_cast<int>(bins->bars.size()) : 0;
}

ChartList::Spot ChartList::spotAt(const QPoint& point) const {
    const auto [row, end] = rowsIn(QRect(point, QSize(1, 1)).intersected(rect()));
    if (row == end)
        return {};
    return {row, barCount(row) > 0 ? painterAt(row).barAt(*chartAt(row).bins, point.x()) : -1};
}

const std::string* ChartList::conditionAt(int row) const {
    const std::map<std::string, std::string>& conditions = m_session.choice().rows.conditions;
    const auto own = conditions.find(m_columns[row].name);
    return own != conditions.end() ? &own->second : nullptr;
}

BarSet ChartList::chosenAt(int row) const {
    const std::string* condition = conditionAt(row);
    const std::shared_ptr<const ColumnBins> bins = chartAt(row).bins;
    if (!condition || !bins)
        return 0;
    const std::string& name = m_columns[row].name;
    Chosen& known = m_chosen[name];
    if (known.condition != *condition || known.bins.lock() != bins)
        known = {*condition, bins, BarConditions(*bins, name, m_session.content()->table).barsOf(*condition)};
    return known.bars;
}

QString ChartList::messageAt(int row) const {
    const ColumnChart chart = chartAt(row);
    const std::string& warning = m_columns[row].values->readWarning;
    if (chart.problem && chart.problem->kind() == ErrorKind::Cancelled)
        return tr("Cancelled. Click to read it.");
    if (chart.problem)
        return sentenceOf(*chart.problem);
    if (chart.awaitsConsent)
        return tr("Click to read it. %1")
            .arg(warning.empty() ? tr("The values are remote.") : shownText(warning));
    return !chart.bins ? tr("Reading…") : chart.bins->bars.empty() ? tr("No values") : QString();
}

QString ChartList::describe(const Spot& spot) const {
    const QString name = shownText(m_columns[spot.row].name) + u'\n';
    if (spot.bar < 0 || spot.bar >= barCount(spot.row))
        return name + messageAt(spot.row);
    const bool isRefused = m_refusal && m_refusal->first == m_columns[spot.row].name;
    return name + describeBar(chartAt(spot.row), spot.bar) +
           (isRefused ? u'\n' + m_refusal->second : QString());
}

ChartPainter::Marks ChartList::marksAt(int row, const ColumnChart& chart) const {
    ChartPainter::Marks marks{.isFiltering = conditionAt(row) != nullptr,
                              .chosen = chosenAt(row),
                              .hovered = m_hovered.row == row ? m_hovered.bar : -1,
                              .hasFocus = hasFocus() && m_showsCursor && m_cursor.row == row};
    marks.cursor = marks.hasFocus ? std::min(m_cursor.bar, barCount(row) - 1) : -1;
    const int described = marks.hovered >= 0 ? marks.hovered : marks.cursor;
    marks.isNoteError = m_refusal && m_refusal->first == m_columns[row].name;
    if (marks.isNoteError)
        marks.note = m_refusal->second;
    else if (described >= 0 && described < barCount(row))
        marks.note = describeBar(chart, described);
    else if (marks.isFiltering)
        marks.note = shownText(*conditionAt(row));
    return marks;
}

void ChartList::paintEvent(QPaintEvent* event) {
    QPainter painter(this);
    const auto [first, end] = rowsIn(event->rect());
    for (int row = first; row < end; ++row) {
        const ColumnChart chart = chartAt(row);
        const ChartPainter place = painterAt(row);
        place.paint(painter, shownText(m_columns[row].name), chart, marksAt(row, chart));
        place.paintMessage(painter, messageAt(row), chart.problem && !chart.problem->isInterruption());
    }
    // Nothing else tells a widget that it has been scrolled.
    m_loader.lookAgain();
}

void ChartList::choose(int row, BarSet bars) {
    const std::string name = m_columns[row].name;
    const std::shared_ptr<const ColumnBins> bins = chartAt(row).bins;
    const SampleTable& table = m_session.content()->table;
    const std::string condition = bins ? BarConditions(*bins, name, table).conditionFor(bars) : "";
    m_refusal.reset();
    update();
    if (condition.empty())
        return m_session.change([&](SampleChoice& choice) { choice.rows.conditions.erase(name); });
    // Some times can be counted, but not compared.
    if (const Result<Done> checked = attempt([&] { const query::Filter filter(condition, table); });
        !checked) {
        m_refusal = {name, sentenceOf(checked.error())};
        return;
    }
    m_chosen[name] = {condition, bins, bars};
    m_session.change([&](SampleChoice& choice) { choice.rows.conditions[name] = condition; });
}

BarSet ChartList::afterClick(const Spot& spot, Qt::KeyboardModifiers modifiers) const {
    const BarSet own = barsBetween(spot.bar, spot.bar);
    const BarSet chosen = chosenAt(spot.row);
    if (modifiers.testFlag(Qt::ControlModifier) && !chartAt(spot.row).bins->isRange)
        return chosen ^ own;
    if (modifiers.testFlag(Qt::ShiftModifier) && chosen != 0 && m_cursor.row == spot.row)
        return barsBetween(std::min(m_origin, barCount(spot.row) - 1), spot.bar);
    return (chosen & own) != 0 ? 0 : own;
}

void ChartList::askFor(int row) {
    if (const ColumnChart chart = chartAt(row); chart.awaitsConsent || chart.problem)
        m_loader.allow(m_columns[row]);
}

void ChartList::mousePressEvent(QMouseEvent* event) {
    const Spot spot = spotAt(event->pos());
    if (event->button() != Qt::LeftButton || spot.row < 0)
        return QWidget::mousePressEvent(event);
    m_showsCursor = false;
    if (spot.bar < 0) {
        m_cursor.row = spot.row;
        return askFor(spot.row);
    }
    const bool adds = event->modifiers().testFlag(Qt::ControlModifier) && !chartAt(spot.row).bins->isRange;
    m_drag = Drag{spot, adds ? chosenAt(spot.row) : 0, afterClick(spot, event->modifiers())};
    if (!event->modifiers().testFlag(Qt::ShiftModifier) || m_cursor.row != spot.row)
        m_origin = spot.bar;
    m_cursor = spot;
    update();
}

void ChartList::mouseMoveEvent(QMouseEvent* event) {
    const Spot spot =
        m_drag ? spotAt({std::clamp(event->pos().x(), 0, width() - 1), placeOf(m_drag->start.row).top()})
               : spotAt(event->pos());
    if (std::exchange(m_hovered, spot) != spot)
        update();
    if (!m_drag || spot.bar < 0 || spot == m_cursor)
        return;
    m_cursor = spot;
    m_drag->ifClicked.reset();
    choose(spot.row, m_drag->kept | barsBetween(m_drag->start.bar, spot.bar));
}

void ChartList::mouseReleaseEvent(QMouseEvent* event) {
    if (event->button() != Qt::LeftButton)
        return;
    if (const std::optional<Drag> drag = std::exchange(m_drag, std::nullopt); drag && drag->ifClicked)
        choose(drag->start.row, *drag->ifClicked);
}

void ChartList::reveal(int row) {
    QWidget* around = parentWidget();
    while (around && !qobject_cast<QScrollArea*>(around))
        around = around->parentWidget();
    if (auto* area = qobject_cast<QScrollArea*>(around))
        area->ensureVisible(0, mapTo(area->widget(), placeOf(row).center()).y(), 0,
                            placeOf(row).height() / 2);
}

void ChartList::goTo(const Spot& spot) {
    m_cursor.row = std::clamp(spot.row, 0, static_cast<int>(m_columns.size()) - 1);
    m_cursor.bar = std::clamp(spot.bar, 0, std::max(0, barCount(m_cursor.row) - 1));
    m_showsCursor = true;
    m_hovered = {};
    setAccessibleDescription(describe(m_cursor));
    reveal(m_cursor.row);
    update();
}

void ChartList::keyPressEvent(QKeyEvent* event) {
    if (m_columns.empty())
        return QWidget::keyPressEvent(event);
    const auto [row, bar] = m_cursor;
    const int page = std::max(1, static_cast<int>(columnsInSight().size()) - 1);
    const std::map<int, Spot> moves{{Qt::Key_Up, {row - 1, 0}},        {Qt::Key_Down, {row + 1, 0}},
                                    {Qt::Key_PageUp, {row - page, 0}}, {Qt::Key_PageDown, {row + page, 0}},
                                    {Qt::Key_Left, {row, bar - 1}},    {Qt::Key_Right, {row, bar + 1}},
                                    {Qt::Key_Home, {row, 0}},          {Qt::Key_End, {row, INT_MAX}}};
    const int key = event->key();
    if (moves.contains(key)) {
        goTo(moves.at(key));
        if (event->modifiers().testFlag(Qt::ShiftModifier) && m_cursor.row == row && barCount(row) > 0)
            choose(row, barsBetween(std::min(m_origin, barCount(row) - 1), m_cursor.bar));
        else
            m_origin = m_cursor.bar;
    } else if (key == Qt::Key_Space || key == Qt::Key_Return || key == Qt::Key_Enter) {
        goTo(m_cursor);
        barCount(row) > 0 ? choose(row, afterClick(m_cursor, event->modifiers())) : askFor(row);
    } else if (key == Qt::Key_Escape && conditionAt(row)) {
        m_drag.reset();
        choose(row, 0);
    } else {
        QWidget::keyPressEvent(event);
    }
}

/// A scroll area brings this into sight when Tab arrives, in place of the middle of all the charts.
QVariant ChartList::inputMethodQuery(Qt::InputMethodQuery query) const {
    return query == Qt::ImCursorRectangle ? placeOf(m_cursor.row) : QWidget::inputMethodQuery(query);
}

bool ChartList::event(QEvent* event) {
    if (event->type() == QEvent::ToolTip) {
        const auto* help = static_cast<QHelpEvent*>(event);
        if (const Spot spot = spotAt(help->pos()); spot.row >= 0)
            QToolTip::showText(help->globalPos(), plainToolTip(describe(spot)), this, placeOf(spot.row));
        return true;
    }
    if (event->type() == QEvent::Leave) {
        m_hovered = {};
        update();
    } else if (event->type() == QEvent::FocusIn) {
        const Qt::FocusReason reason = static_cast<QFocusEvent*>(event)->reason();
        m_showsCursor |= reason == Qt::TabFocusReason || reason == Qt::BacktabFocusReason;
    } else if (event->type() == QEvent::Hide) {
        m_loader.lookAgain();
    } else if (event->type() == QEvent::FontChange) {
        setColumns(m_columns);
    }
    return QWidget::event(event);
}

} // namespace tg::ui
