#include "ui/views/counts/counts_view.h"

#include "core/engine/cost/read_cost.h"
#include "core/engine/slicer.h"
#include "ui/support/text.h"
#include "ui/views/counts/label_guess.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/row_table.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QPainter>
#include <QStyledItemDelegate>
#include <QTableView>

namespace tg::ui {
namespace {

class BarDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        QStyledItemDelegate::paint(painter, option, index);
        const int inset = option.rect.height() / 6;
        QRect bar = option.rect.adjusted(8, inset, -8, -inset);
        // The rarest class still has a bar.
        bar.setWidth(std::max(1, qRound(bar.width() * index.data(CountsModel::BarRole).toDouble())));
        const bool isSelected = option.state.testFlag(QStyle::State_Selected);
        painter->fillRect(bar, option.palette.color(isSelected ? QPalette::HighlightedText : QPalette::Link));
    }
};

bool isOverLimit(const ArrayRef& shown, const Box& box) {
    return readCost(*shown.array, box) >
           unaskedBytes(isRemoteIn(*shown.array, isOverNetwork(shown.location)));
}

/// Token ids and integer targets go by the same names as labels.
bool areClasses(const ClassCounts& counts) {
    const int64_t classes = std::ssize(counts.classes);
    return classes <= 20 || (classes <= 1001 && 2 * classes <= counts.present);
}

QString summaryOfCounts(const ClassCounts& counts) {
    QStringList parts{counts.classes.size() == 1
                          ? QObject::tr("1 class")
                          : QObject::tr("%1 classes").arg(shownText(formatCount(std::ssize(counts.classes)))),
                      shownText(formatCount(counts.present, "value"))};
    if (counts.missing > 0)
        parts << QObject::tr("%1 missing").arg(shownText(formatCount(counts.missing)));
    return parts.join(" · ");
}

} // namespace

CountsView::CountsView(JobRunner& jobs)
    : View({.id = "counts", .title = tr("Counts"), .axes = ViewAxes::Table, .isSummary = true}),
      m_table(rowTable(&m_sorted, "classCounts", tr("Class counts"))),
      m_summary(new ElidedLabel(QPalette::PlaceholderText)), m_counting(jobs), m_examining(jobs) {
    setWhatsThis(tr("For integers, bools and strings"));
    m_sorted.setSourceModel(&m_model);
    m_sorted.setSortRole(CountsModel::SortRole);
    m_table->setItemDelegateForColumn(CountsModel::Bar, new BarDelegate(this));
    m_table->setAlternatingRowColors(false);
    m_table->verticalHeader()->hide();
    m_table->horizontalHeader()->setStretchLastSection(true);
    sortByHeader(*m_table);
    m_summary->setObjectName("countsSummary");
    m_offer.placeOn(*m_table, ReadOffer::Extent::Whole, [this] { count(); });
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(4);
    layout->addWidget(m_table, 1);
    layout->addWidget(m_summary);
    setFocusProxy(m_table);
}

bool CountsView::isListed(const ArrayRef& shown) const {
    const Array& array = *shown.array;
    return accepts(shown) && !array.isBinary && longAxes(Slice::all(shapeOfStep(array))) == 1;
}

int CountsView::suitability(const ArrayRef& shown, const Slice& slice) const {
    if (!isListed(shown) || longAxes(slice) != 1 || (shown.array->gapAt && slice.box[0].count > 1) ||
        isOverLimit(shown, slice.box))
        return -1;
    const auto known = m_holdsLabels.find(shown.array);
    return (known != m_holdsLabels.end() ? known->second : isNamedAsLabels(shown)) ? 8 : -1;
}

void CountsView::examine(const ArrayRef& shown) {
    constexpr int64_t mostBytes = 4 * MiB;
    m_examining.cancel();
    const ArrayPtr& array = shown.array;
    if (!array || !accepts(shown) || array->shape.size() != 1 || !array->isRegular() || array->isAuxiliary ||
        array->dtype == DType::Bool || array->dtype == DType::String || m_holdsLabels.contains(array) ||
        isOverNetwork(shown.location) || readCost(*array) > mostBytes || array->shape[0] > mostBytes / 4)
        return;
    m_examining.start(
        {}, [array](Job& job) { return lookLikeLabels(readBox(*array, wholeBox(array->shape), job)); },
        [this, array](const Result<bool>& areLabels) {
            if (areLabels && *areLabels)
                judge(array, true);
        });
}

void CountsView::judge(const ArrayPtr& array, bool holdsLabels) {
    std::erase_if(m_holdsLabels, [](const auto& each) { return each.first.expired(); });
    m_holdsLabels[array] = holdsLabels;
    Q_EMIT suitabilityChanged();
}

void CountsView::present(const ArrayRef& shown, const SliceState& state) {
    const Box box = state.plane().box;
    // A failure is shown until the next `present`, so only counts that are there or on their way can stay.
    if (shown.array == m_shown.array && box == m_box && (isBusy() || m_model.rowCount() > 0))
        return;
    const bool isCostly = isOverLimit(shown, box);
    if (!shown.continues(m_shown) || isCostly)
        clear();
    m_shown = shown;
    m_box = box;
    if (isCostly)
        m_offer.show(readCost(*shown.array, box), false);
    else
        count();
}

void CountsView::clear() {
    m_counting.cancel();
    m_offer.withdraw();
    m_shown = {};
    m_model.setCounts({}, {});
    m_summary->clear();
}

void CountsView::count() {
    m_offer.withdraw();
    const auto work = [shown = m_shown, box = m_box](Job& job) {
        ClassCounts counts = countClasses(shown.array, box, job);
        return Counted{std::move(counts), namesOfCodes(shown, job)};
    };
    m_counting.start({Priority::OnScreen, tr("Counting")}, work,
                     [this](Result<Counted> counted) { arrive(std::move(counted)); });
}

void CountsView::arrive(Result<Counted> counted) {
    const ArrayPtr array = m_shown.array;
    const bool areTooMany =
        counted ? !areClasses(counted->counts) : counted.error().kind() == ErrorKind::Unsupported;
    if (counted) {
        m_summary->setText(summaryOfCounts(counted->counts));
        m_model.setCounts(std::move(counted->counts), std::move(counted->names));
        for (const int column : {CountsModel::Label, CountsModel::Count, CountsModel::Share}) {
            m_table->resizeColumnToContents(column);
            m_table->setColumnWidth(column, std::min(m_table->columnWidth(column) + fontMetrics().height(),
                                                     30 * fontMetrics().averageCharWidth()));
        }
        fitRows();
    } else if (!leavesStalePicture(counted.error(), m_shown.location) || m_model.rowCount() == 0) {
        m_model.setCounts({}, {});
        Q_EMIT failed(counted.error());
    }
    if (areTooMany && !array->categories && m_box == wholeBox(array->shape))
        judge(array, false);
}

void CountsView::resizeEvent(QResizeEvent*) {
    fitRows();
}

void CountsView::fitRows() {
    const int line = fontMetrics().height();
    const int each = m_table->viewport()->height() / std::max(1, m_model.rowCount());
    m_table->verticalHeader()->setDefaultSectionSize(std::clamp(each, line + 5, 5 * line / 2));
}

} // namespace tg::ui
