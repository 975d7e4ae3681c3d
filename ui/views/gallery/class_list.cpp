#include "ui/views/gallery/class_list.h"

#include "core/samples/dataset.h"
#include "core/text/text.h"
#include "ui/support/text.h"
#include "ui/views/gallery/sample_grid.h"
#include "ui/widgets/qimage.h"

#include <QPainter>
#include <QStyledItemDelegate>

namespace tg::ui {
namespace {

constexpr int pictureSize = 28;
enum Role { CountRole = Qt::UserRole, ShareRole, HasMeansRole };

class BarDelegate final : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex&) const override {
        return {1, std::max(pictureSize, option.fontMetrics.height() + 8) + 2};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        const bool isSelected = option.state.testFlag(QStyle::State_Selected);
        painter->save();
        if (isSelected)
            painter->fillRect(option.rect, option.palette.highlight());
        if (const auto mean = index.data(Qt::DecorationRole).value<QImage>(); !mean.isNull())
            drawFitted(*painter, {option.rect.topLeft() + QPoint(2, 1), QSize(pictureSize, pictureSize)},
                       mean);
        const QRect room =
            option.rect.adjusted(index.data(HasMeansRole).toBool() ? pictureSize + 8 : 6, 1, -6, -3);
        const QRect bar(room.left(), room.bottom() - 3,
                        qCeil(room.width() * index.data(ShareRole).toDouble()), 4);
        painter->fillRect(bar, isSelected ? option.palette.highlightedText() : option.palette.highlight());

        const QRect text = room.adjusted(0, 0, 0, index.row() == 0 ? 2 : -4);
        const QString count = index.data(CountRole).toString();
        const int nameWidth = text.width() - option.fontMetrics.horizontalAdvance(count) - 8;
        painter->setPen(option.palette.color(isSelected ? QPalette::HighlightedText : QPalette::Text));
        painter->drawText(text, Qt::AlignVCenter,
                          option.fontMetrics.elidedText(index.data().toString(), Qt::ElideRight, nameWidth));
        painter->drawText(text, Qt::AlignVCenter | Qt::AlignRight, count);
        painter->restore();
    }
};

} // namespace

class ClassList::Model final : public QAbstractListModel {
public:
    using QAbstractListModel::QAbstractListModel;

    void reset(const DatasetPtr& dataset) {
        beginResetModel();
        m_dataset = dataset && !dataset->classes.empty() ? dataset : nullptr;
        m_largest = m_dataset ? std::max<int64_t>(1, std::ranges::max(dataset->splits[0].classCounts)) : 1;
        means.reset();
        endResetModel();
    }

    int rowCount(const QModelIndex& parent) const override {
        return parent.isValid() || !m_dataset ? 0 : static_cast<int>(m_dataset->classes.size()) + 1;
    }

    QVariant data(const QModelIndex& index, int role) const override {
        if (!index.isValid())
            return {};
        const Split& split = m_dataset->splits[0];
        const int place = index.row() - 1;
        const int64_t count = place < 0 ? split.count() : split.classCounts[place];
        if (role == Qt::DisplayRole)
            return place < 0 ? tr("All classes") : shownText(m_dataset->classes[place].caption());
        if (role == Qt::ToolTipRole)
            return plainToolTip(data(index, Qt::DisplayRole).toString());
        if (role == HasMeansRole)
            return !split.images->pictures();
        if (role == CountRole)
            return shownText(formatCount(count));
        if (role == ShareRole && place >= 0)
            return static_cast<double>(count) / static_cast<double>(m_largest);
        if (role == Qt::DecorationRole && place >= 0 && means && scale && count > 0) {
            const double pixels = static_cast<const QWidget*>(QObject::parent())->devicePixelRatio();
            return toQImage(paintSample(*means, place, *split.uprightLayout(), *scale,
                                        QSize(pictureSize, pictureSize) * pixels));
        }
        return {};
    }

    std::optional<Block> means;
    std::optional<SampleScale> scale;

private:
    DatasetPtr m_dataset;
    int64_t m_largest = 1;
};

ClassList::ClassList(JobRunner& jobs) : m_model(new Model(this)), m_averaging(jobs) {
    setObjectName("classes");
    setAccessibleName(tr("Classes"));
    setModel(m_model);
    setItemDelegate(new BarDelegate(this));
    setUniformItemSizes(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    connect(selectionModel(), &QItemSelectionModel::selectionChanged, this, &ClassList::chosenChanged);
}

void ClassList::setDataset(const DatasetPtr& dataset) {
    m_averaging.cancel();
    m_model->reset(dataset);
    choose(std::nullopt);
    // Pictures of many sizes have no mean.
    if (!dataset || dataset->classes.empty() || dataset->splits[0].images->pictures())
        return;
    m_averaging.start(
        {Priority::Background, tr("Averaging classes")},
        [dataset](Job& job) { return classMeans(dataset->splits[0], job); },
        [this](Result<Block> means) {
            if (means)
                m_model->means = std::move(*means);
            else if (means.error().isDamage())
                Q_EMIT damageFound(means.error());
            viewport()->update();
            Q_EMIT meansArrived();
        });
}

std::optional<int32_t> ClassList::chosen() const {
    const QModelIndexList rows = selectedIndexes();
    return rows.empty() || rows[0].row() == 0 ? std::nullopt : std::optional(rows[0].row() - 1);
}

void ClassList::choose(std::optional<int32_t> place) {
    const QSignalBlocker blocker(this);
    selectionModel()->setCurrentIndex(m_model->index(place.value_or(-1) + 1),
                                      QItemSelectionModel::ClearAndSelect);
}

void ClassList::setScale(const std::optional<SampleScale>& scale) {
    if (std::exchange(m_model->scale, scale) != scale)
        viewport()->update();
}

const Block* ClassList::means() const {
    return m_model->means ? &*m_model->means : nullptr;
}

} // namespace tg::ui
