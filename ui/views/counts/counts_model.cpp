#include "ui/views/counts/counts_model.h"

#include "core/source/records.h"
#include "ui/support/text.h"

namespace tg::ui {
namespace {

QVariant alignmentIn(int column) {
    return QVariant((column == CountsModel::Label ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter);
}

} // namespace

void CountsModel::setCounts(ClassCounts counts, Categories names) {
    beginResetModel();
    m_counts = std::move(counts);
    m_names = std::move(names);
    m_largest = std::max<int64_t>(1, m_counts.missing);
    for (const ClassCounts::Class& each : m_counts.classes)
        m_largest = std::max(m_largest, each.count);
    endResetModel();
}

int CountsModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_counts.classes.size()) + (m_counts.missing > 0 ? 1 : 0);
}

int CountsModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : ColumnCount;
}

QString CountsModel::labelOf(int row) const {
    constexpr size_t longestLabel = 500;
    if (row == std::ssize(m_counts.classes))
        return tr("(missing)");
    const auto& [label, code, count] = m_counts.classes[row];
    const auto name = code ? m_names.find(*code) : m_names.end();
    const std::string text = name != m_names.end() ? label + " " + name->second : label;
    return shownText(text.substr(0, longestLabel)) + (text.size() > longestLabel ? "…" : "");
}

QVariant CountsModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const int row = index.row();
    const int column = index.column();
    const int64_t count = row < std::ssize(m_counts.classes) ? m_counts.classes[row].count : m_counts.missing;
    if (role == Qt::TextAlignmentRole)
        return alignmentIn(column);
    if (role == SortRole)
        return qint64{column == Label ? row : count};
    if (role == BarRole)
        return static_cast<double>(count) / static_cast<double>(m_largest);
    if (role == Qt::ToolTipRole && column == Label)
        return plainToolTip(labelOf(row));
    if (role != Qt::DisplayRole || column == Bar)
        return {};
    if (column == Label)
        return labelOf(row);
    return shownText(column == Count ? formatCount(count)
                                     : formatShare(count, m_counts.present + m_counts.missing));
}

QVariant CountsModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal)
        return {};
    if (role == Qt::TextAlignmentRole)
        return alignmentIn(section);
    if (role == Qt::InitialSortOrderRole)
        return section == Label ? Qt::AscendingOrder : Qt::DescendingOrder;
    return role == Qt::DisplayRole ? QStringList{tr("Class"), tr("Count"), tr("Share")}.value(section)
                                   : QVariant();
}

} // namespace tg::ui
