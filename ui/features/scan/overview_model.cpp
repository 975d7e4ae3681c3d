#include "ui/features/scan/overview_model.h"

#include "core/text/text.h"
#include "ui/support/text.h"
#include "ui/widgets/theme.h"

#include <QApplication>

#include "core/render/masking.h"
#include <algorithm>
#include <numeric>

namespace tg::ui {
namespace {

QVariant alignmentOf(OverviewColumn column) {
    const bool isNumber = column >= OverviewColumn::Size && column < OverviewColumn::Histogram;
    return QVariant((isNumber ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter);
}

} // namespace

void OverviewModel::setScan(ScanPtr scan) {
    beginResetModel();
    m_scan = std::move(scan);
    m_cursor = 0;
    m_findings.assign(m_scan ? m_scan->arrays().size() : 0, nullptr);
    rebuild();
    endResetModel();
    catchUp();
}

void OverviewModel::setFilter(const std::string& text) {
    beginResetModel();
    m_filter = text;
    rebuild();
    endResetModel();
}

void OverviewModel::rebuild() {
    m_tally = {};
    m_passes.assign(m_findings.size(), false);
    for (size_t row = 0; row < m_findings.size(); ++row) {
        const Array& array = scanRow(row).array;
        m_passes[row] = m_filter.empty() || containsIgnoringCase(array.name, m_filter);
        if (m_passes[row])
            m_tally.totals.add(array);
        if (m_passes[row] && m_findings[row])
            count(row);
    }
    m_order = sortedRows();
}

void OverviewModel::count(size_t row) {
    const Statistics* figures = m_findings[row]->figures();
    ++m_tally.read;
    m_tally.failed += figures ? 0 : 1;
    const bool hasNan = figures && figures->nan > 0 && !masksWithNan(*m_scan->arrays()[row]);
    m_tally.notFinite += hasNan || (figures && figures->inf > 0) ? 1 : 0;
}

void OverviewModel::catchUp() {
    const std::vector<size_t> rows = m_scan ? m_scan->changesSince(m_cursor) : std::vector<size_t>();
    const int64_t readBefore = m_tally.read;
    for (const size_t row : rows) {
        if (!std::exchange(m_findings[row], m_scan->known(row)) && m_passes[row])
            count(row);
    }
    if (rows.empty() || m_order.empty())
        return;
    const int firstFound = static_cast<int>(OverviewColumn::Min);
    if (m_sortColumn >= firstFound && m_tally.read > readBefore)
        sort(m_sortColumn, m_sortOrder);
    Q_EMIT dataChanged(index(0, firstFound), index(rowCount() - 1, overviewColumns - 1));
}

std::vector<size_t> OverviewModel::sortedRows() const {
    std::vector<size_t> rows(m_findings.size());
    std::iota(rows.begin(), rows.end(), 0);
    const bool isRising = m_sortOrder == Qt::AscendingOrder;
    const auto column = static_cast<OverviewColumn>(m_sortColumn);
    if (m_scan && column == OverviewColumn::Name) {
        const std::vector<size_t>& byName = m_scan->byName();
        rows = isRising ? byName : std::vector(byName.rbegin(), byName.rend());
    }
    std::erase_if(rows, [this](size_t row) { return !m_passes[row]; });
    if (m_sortColumn < 0 || column == OverviewColumn::Name)
        return rows;
    // A double and what it leaves over hold any 64-bit integer, and compare faster than a WideFloat.
    struct Key {
        double rounded;
        float rest;
        uint32_t row;
    };
    std::vector<Key> keys;
    keys.reserve(rows.size());
    for (const size_t row : rows) {
        const std::optional<WideFloat> number = scanRow(row).number(column);
        const WideFloat value = isRising ? number.value_or(0) : -number.value_or(0);
        const auto rounded = static_cast<double>(value);
        keys.push_back(
            {number ? rounded : HUGE_VAL, static_cast<float>(value - rounded), static_cast<uint32_t>(row)});
    }
    std::stable_sort(keys.begin(), keys.end(), [](const Key& a, const Key& b) {
        return a.rounded != b.rounded ? a.rounded < b.rounded : a.rest < b.rest;
    });
    std::ranges::transform(keys, rows.begin(), &Key::row);
    return rows;
}

void OverviewModel::sort(int column, Qt::SortOrder order) {
    m_sortColumn = column;
    m_sortOrder = order;
    Q_EMIT layoutAboutToBeChanged({}, VerticalSortHint);
    const std::vector<size_t> before = std::exchange(m_order, sortedRows());
    std::vector<int> places(m_findings.size());
    for (int place = 0; const size_t row : m_order)
        places[row] = place++;
    for (const QModelIndex& held : persistentIndexList())
        changePersistentIndex(held, index(places[before[held.row()]], held.column()));
    Q_EMIT layoutChanged({}, VerticalSortHint);
}

QModelIndex OverviewModel::indexOf(const std::string& name) const {
    const std::optional<size_t> row = m_scan ? m_scan->rowOf(name) : std::nullopt;
    return row && m_passes[*row]
               ? index(static_cast<int>(std::ranges::find(m_order, *row) - m_order.begin()), 0)
               : QModelIndex();
}

int OverviewModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_order.size());
}

int OverviewModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : overviewColumns;
}

QVariant OverviewModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const OverviewRow row = rowAt(index.row());
    const auto column = static_cast<OverviewColumn>(index.column());
    if (role == Qt::DisplayRole || role == Qt::EditRole)
        return shownText(row.text(column, role == Qt::EditRole));
    if (role == Qt::TextAlignmentRole)
        return alignmentOf(column);
    if (const std::string text = role == Qt::ToolTipRole ? row.text(column, true) : ""; !text.empty())
        return plainToolTip(shownText(text));
    const bool isAlarming =
        (column == OverviewColumn::Nan && !masksWithNan(row.array)) || column == OverviewColumn::Inf ||
        (column == OverviewColumn::Histogram && row.findings && !row.findings->statistics);
    return role == Qt::ForegroundRole && isAlarming ? errorColour(QApplication::palette()) : QVariant();
}

QVariant OverviewModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= overviewColumns)
        return {};
    const auto column = static_cast<OverviewColumn>(section);
    if (role == Qt::TextAlignmentRole)
        return alignmentOf(column);
    if (role == Qt::InitialSortOrderRole) // What stands out comes first.
        return int{column <= OverviewColumn::Type || column == OverviewColumn::Min ? Qt::AscendingOrder
                                                                                   : Qt::DescendingOrder};
    return role == Qt::DisplayRole ? titleOf(column) : QVariant();
}

} // namespace tg::ui
