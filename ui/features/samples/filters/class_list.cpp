#include "ui/features/samples/filters/class_list.h"

#include "core/samples/dataset.h"
#include "core/text/text.h"
#include "ui/support/text.h"
#include "ui/widgets/qimage.h"
#include "ui/widgets/samples/sample_grid.h"

#include <QPainter>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QStyledItemDelegate>

namespace tg::ui {
namespace {

constexpr int pictureSize = 22;
enum Role { CountRole = Qt::UserRole, ShareRole, WholeShareRole, HasMeansRole };

class BarDelegate final : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        return {1, std::max(index.data(HasMeansRole).toBool() ? pictureSize : 0,
                            option.fontMetrics.height() + 6) +
                       2};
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
        const auto barOf = [&](Role share) {
            return QRect(room.left(), room.bottom() - 3, qCeil(room.width() * index.data(share).toDouble()),
                         4);
        };
        painter->fillRect(barOf(WholeShareRole), QColor(128, 128, 128, 80));
        painter->fillRect(barOf(ShareRole),
                          isSelected ? option.palette.highlightedText() : option.palette.highlight());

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

    const DatasetPtr& dataset() const { return m_dataset; }

    void reset(const DatasetPtr& dataset) {
        beginResetModel();
        m_dataset = dataset;
        counts.assign(dataset ? dataset->classes.size() : 0, 0);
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
        const int64_t count = place < 0 ? std::reduce(counts.begin(), counts.end()) : counts[place];
        if (role == Qt::DisplayRole)
            return place < 0 ? tr("All classes") : shownText(m_dataset->classes[place].caption());
        if (role == Qt::ToolTipRole)
            return plainToolTip(data(index, Qt::DisplayRole).toString());
        if (role == HasMeansRole)
            return hasMeans;
        if (role == CountRole)
            return shownText(formatCount(count));
        if (role == ShareRole && place >= 0)
            return static_cast<double>(count) / static_cast<double>(m_largest);
        if (role == WholeShareRole && place >= 0)
            return static_cast<double>(split.classCounts[place]) / static_cast<double>(m_largest);
        if (role == Qt::DecorationRole && place >= 0 && means && scale && split.classCounts[place] > 0) {
            const double pixels = static_cast<const QWidget*>(QObject::parent())->devicePixelRatio();
            return toQImage(paintSample(*means, place, *split.uprightLayout(), *scale,
                                        QSize(pictureSize, pictureSize) * pixels));
        }
        return {};
    }

    /// Of the samples that pass every filter but this list's.
    std::vector<int64_t> counts;
    bool hasMeans = false;
    std::optional<Block> means;
    std::optional<SampleScale> scale;

private:
    DatasetPtr m_dataset;
    int64_t m_largest = 1;
};

ClassList::ClassList(JobRunner& jobs, SampleSession& session)
    : m_session(session), m_model(new Model(this)), m_averaging(jobs) {
    setObjectName("classes");
    setAccessibleName(tr("Classes"));
    setModel(m_model);
    setItemDelegate(new BarDelegate(this));
    setUniformItemSizes(true);
    setSelectionMode(ExtendedSelection);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    connect(selectionModel(), &QItemSelectionModel::selectionChanged, this, &ClassList::tellChosen);
    connect(&session, &SampleSession::activeChanged, this, &ClassList::showDataset);
    connect(&session, &SampleSession::rowsChanged, this, &ClassList::showDataset);
    connect(&session, &SampleSession::choiceChanged, this, &ClassList::showChosen);
    hide();
}

QSize ClassList::sizeHint() const {
    constexpr int mostRows = 11;
    return {100, std::min(mostRows, m_model->rowCount({})) * sizeHintForRow(0) + 2 * frameWidth()};
}

void ClassList::showDataset() {
    const SampleContentPtr& content = m_session.content();
    const DatasetPtr dataset =
        m_session.isActive() && content && content->own().labels && !content->dataset->classes.empty()
            ? content->dataset
            : nullptr;
    if (dataset != m_model->dataset()) {
        const QScopedValueRollback following(m_isFollowing, true);
        const int scrolled = dataset && m_model->dataset() ? verticalScrollBar()->value() : 0;
        m_averaging.cancel();
        // Pictures of many sizes have no mean.
        m_model->hasMeans = dataset && m_session.hasImages() && dataset->splits[0].uprightLayout();
        m_model->reset(dataset);
        doItemsLayout();
        verticalScrollBar()->setValue(scrolled);
        updateGeometry();
        if (m_model->hasMeans)
            average();
    }
    if (content)
        setVisible(dataset != nullptr);
    if (!dataset)
        return;
    const SampleRows& rows = *m_session.rows();
    const std::vector<int32_t>& classOf = dataset->splits[0].classOf;
    const RowChoice& choice = m_session.choice().rows;
    const Predictions* predictions = content->predictions.get();
    std::ranges::fill(m_model->counts, 0);
    for (size_t i = 0; i < classOf.size(); ++i) {
        const int32_t predicted = predictions ? predictions->predicted[i] : Predictions::none;
        if (rows.isShownInAnyClass[i] &&
            (!choice.onlyMistakes || (predictions && predictions->isMistake(static_cast<int64_t>(i)))) &&
            (!choice.predictedClass ||
             (predicted >= 0 && predictions->classes[predicted].label == choice.predictedClass)))
            ++m_model->counts[classOf[i]];
    }
    viewport()->update();
    showChosen();
}

void ClassList::average() {
    m_averaging.start(
        {Priority::Background, tr("Averaging classes")},
        [dataset = m_model->dataset()](Job& job) { return classMeans(dataset->splits[0], job); },
        [this](Result<Block> means) {
            if (means)
                m_model->means = std::move(*means);
            else if (means.error().isDamage())
                Q_EMIT damageFound(means.error());
            viewport()->update();
            Q_EMIT meansArrived();
        });
}

void ClassList::showChosen() {
    if (!m_model->dataset() || m_isFollowing)
        return;
    const std::vector<std::string>& chosen = m_session.choice().rows.classes;
    QItemSelection rows;
    for (int row = 1; const SampleClass& each : m_model->dataset()->classes) {
        if (std::ranges::count(chosen, each.label) > 0)
            rows.select(m_model->index(row), m_model->index(row));
        ++row;
    }
    if (chosen.empty())
        rows.select(m_model->index(0), m_model->index(0));
    const QScopedValueRollback following(m_isFollowing, true);
    if (!rows.isEmpty() && !rows.contains(currentIndex()))
        selectionModel()->setCurrentIndex(rows.front().topLeft(), QItemSelectionModel::NoUpdate);
    selectionModel()->select(rows, QItemSelectionModel::ClearAndSelect);
}

void ClassList::tellChosen() {
    if (m_isFollowing || !m_model->dataset())
        return;
    std::set<int> rows;
    for (const QModelIndex& row : selectedIndexes())
        rows.insert(row.row());
    std::vector<std::string> labels;
    for (const int row : currentIndex().row() == 0 ? std::set<int>() : rows) {
        if (row > 0)
            labels.push_back(m_model->dataset()->classes[row - 1].label);
    }
    m_session.change([&](SampleChoice& choice) { choice.rows.classes = labels; });
    showChosen();
}

void ClassList::setScale(const std::optional<SampleScale>& scale) {
    if (std::exchange(m_model->scale, scale) != scale)
        viewport()->update();
}

const Block* ClassList::means() const {
    return m_model->means ? &*m_model->means : nullptr;
}

} // namespace tg::ui
