#include "ui/features/compare/diff_model.h"

#include "core/text/text.h"
#include "ui/support/text.h"
#include "ui/widgets/theme.h"

#include <QApplication>

#include <algorithm>
#include <cmath>

namespace tg::ui {
namespace {

QVariant alignmentOf(int column) {
    const bool isNumber = column >= DiffModel::Differing && column <= DiffModel::Cosine;
    return QVariant((isNumber ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter);
}

} // namespace

DiffModel::DiffModel(const Comparer& comparer) : m_comparer(comparer), m_pairing(comparer.pairing()) {
    connect(&comparer, &Comparer::pairingChanged, this, [this] {
        beginResetModel();
        m_pairing = m_comparer.pairing();
        m_known = 0;
        arrange();
        endResetModel();
    });
    connect(&comparer, &Comparer::progressed, this, [this] {
        if (std::exchange(m_known, m_comparer.results().size()) == m_comparer.results().size())
            return;
        Q_EMIT dataChanged(index(0, Status), index(rowCount() - 1, ColumnCount - 1));
        if (m_sortColumn > Name)
            sort(m_sortColumn, m_sortOrder);
    });
}

int DiffModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_order.size());
}

int DiffModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : ColumnCount;
}

int DiffModel::rowOf(size_t pair) const {
    return static_cast<int>(std::ranges::find(m_order, static_cast<int>(pair)) - m_order.begin());
}

double DiffModel::figureOf(int pair, int column) const {
    const Comparison* result = m_comparer.resultOf(pair);
    if (column == Name)
        return m_pairing->nameRanks[pair];
    if (column == Status && result)
        return static_cast<double>(result->status);
    if (!result || !result->difference)
        return NAN;
    const Difference& found = *result->difference;
    // The figures leave these out, and a 0 would read as no difference.
    if (found.nonFinite > 0 && column == MaxAbsolute)
        return INFINITY;
    if (found.nonFinite > 0 && found.nonFinite == found.differing && column > MaxAbsolute && column <= Cosine)
        return NAN;
    switch (column) {
    case Differing:
        return static_cast<double>(found.differing);
    case Share:
        return static_cast<double>(found.differing) /
               static_cast<double>(elementCount(m_pairing->pairs[pair].a->shape));
    case Rmse:
        return found.rmse();
    case RelativeL2:
        return found.relativeL2();
    case Cosine:
        return found.cosine();
    case Remark:
        return static_cast<double>(found.nonFinite);
    default:
        return found.finite > 0
                   ? static_cast<double>(column == MaxAbsolute ? found.maxAbsolute : found.maxRelative)
                   : NAN;
    }
}

QString DiffModel::textOf(int pair, int column, bool inFull) const {
    const ArrayPair& arrays = m_pairing->pairs[pair];
    const Comparison* result = m_comparer.resultOf(pair);
    if (column == Name)
        return shownText(arrays.name);
    if (!result)
        return column == Status ? "…" : "";
    if (column == Status)
        return shownText(statusWords(result->status));
    if (column == Remark)
        return shownText(remarkOn(arrays, *result));
    const double figure = figureOf(pair, column);
    if (std::isnan(figure) || !result->difference)
        return {};
    if (column == Differing)
        return shownText(formatCount(result->difference->differing));
    if (column == Share && inFull)
        return shownText("of " + formatCount(elementCount(arrays.a->shape), "value"));
    if (column == Share)
        return figure < 1 && figure > 0.9995  ? "> 99.9 %"
               : figure > 0 && figure < 0.001 ? "< 0.1 %"
                                              : QString::number(100 * figure, 'g', 3) + " %";
    if (column == MaxAbsolute && result->difference->nonFinite > 0)
        return tr("not finite");
    if (column == MaxAbsolute && (inFull || result->difference->maxSteps > 0))
        return shownText(maxAbsoluteText(arrays, *result));
    if (inFull)
        return shownText(formatFloat(figure));
    // Cosines crowd below 1, where a few digits would show them all as 1.
    if (column == Cosine && figure < 1 && figure > 1 - 1e-6)
        return "1 − " + QString::number(1 - figure, 'g', 2);
    return column == Cosine ? QString::number(figure, 'f', 6) : QString::number(figure, 'g', 5);
}

QVariant DiffModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const int pair = m_order[index.row()];
    const Comparison* result = m_comparer.resultOf(pair);
    switch (role) {
    case Qt::DisplayRole:
        return (index.column() == Remark ? "   " : "") + textOf(pair, index.column(), false);
    case Qt::EditRole:
        return textOf(pair, index.column(), index.column() != Share);
    case Qt::ToolTipRole:
        return plainToolTip(textOf(pair, index.column(), true));
    case Qt::TextAlignmentRole:
        return alignmentOf(index.column());
    case Qt::ForegroundRole:
        if (result && (result->error || (result->difference && result->difference->nonFinite > 0)))
            return errorColour(QApplication::palette());
        return result && result->status == DiffStatus::Same ? QApplication::palette().placeholderText()
                                                            : QVariant();
    default:
        return {};
    }
}

QVariant DiffModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation == Qt::Horizontal && role == Qt::DisplayRole)
        return QStringList{tr("Array"),       tr("Status"),       tr("Differing"), tr("Share"),
                           tr("Max |A − B|"), tr("Max relative"), tr("RMSE"),      tr("Relative L2"),
                           tr("Cosine"),      "   " + tr("Notes")}
            .value(section);
    if (role == Qt::InitialSortOrderRole)
        return section == Name || section == Status || section == Cosine ? Qt::AscendingOrder
                                                                         : Qt::DescendingOrder;
    if (role == Qt::ToolTipRole && section == MaxRelative)
        return tr("The largest |A − B| / |B|");
    if (role == Qt::ToolTipRole && section == Rmse)
        return tr("The root of the mean of |A − B|²");
    if (role == Qt::ToolTipRole && section == RelativeL2)
        return tr("‖A − B‖ / ‖B‖");
    return role == Qt::TextAlignmentRole ? alignmentOf(section) : QVariant();
}

void DiffModel::arrange() {
    std::vector<std::pair<double, int>> keys(m_pairing->pairs.size());
    for (int pair = 0; pair < std::ssize(keys); ++pair) {
        const double figure = m_sortColumn < 0 ? 0 : figureOf(pair, m_sortColumn);
        // Rows without a figure go last in either order.
        keys[pair] = {std::isnan(figure) ? INFINITY
                                         : std::min(m_sortOrder == Qt::AscendingOrder ? figure : -figure,
                                                    std::numeric_limits<double>::max()),
                      pair};
    }
    std::ranges::sort(keys);
    m_order.resize(keys.size());
    std::ranges::transform(keys, m_order.begin(), &std::pair<double, int>::second);
}

void DiffModel::sort(int column, Qt::SortOrder order) {
    m_sortColumn = column;
    m_sortOrder = order;
    Q_EMIT layoutAboutToBeChanged({}, VerticalSortHint);
    const std::vector<int> before = m_order;
    arrange();
    for (const QModelIndex& held : persistentIndexList())
        changePersistentIndex(held, index(rowOf(before[held.row()]), held.column()));
    Q_EMIT layoutChanged({}, VerticalSortHint);
}

} // namespace tg::ui
