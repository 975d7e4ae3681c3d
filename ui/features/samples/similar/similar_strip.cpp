#include "ui/features/samples/similar/similar_strip.h"

#include "core/engine/cells.h"
#include "core/samples/samples.h"
#include "ui/support/text.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/menus/context_menu.h"
#include "ui/widgets/samples/sample_grid.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QListWidget>
#include <QPainter>
#include <QStackedWidget>
#include <QToolButton>

namespace tg::ui {
namespace {

constexpr int nearestListed = 6;
constexpr int stripSide = 38;

/// The column that says most about a sample in a few words. Null if there is none.
ArrayPtr namingColumnOf(const SampleContent& content) {
    const ArrayPtr& labels = content.table.pair->labels;
    for (const auto& [name, values] : std::span(content.table.columns).first(content.storedColumns)) {
        if (values != labels && values->dtype == DType::String && values->shape.size() == 1 &&
            !values->isBinary && !values->problem())
            return values;
    }
    return labels && labels->shape.size() == 1 ? labels : nullptr;
}

QString nameIn(const Array& column, int64_t index, Job& job) {
    constexpr size_t longest = 200;
    const Cells cell(column, {Range::only(index)}, job);
    const std::string text = cell.classAt(0) ? std::string(*cell.classAt(0)) : cell.textAt(0);
    // The quotes show a leading space.
    const bool isQuoted = column.dtype == DType::String && !cell.isMissing(0);
    return shownText(isQuoted ? "“" + text.substr(0, longest) + (text.size() > longest ? "…”" : "”") : text);
}

/// It fits under a thumbnail.
QString briefDistance(double distance) {
    return distance < 0.9995 ? QString::number(distance, 'f', 4).sliced(1) : distanceText(distance);
}

QIcon iconOf(const QImage& thumbnail, qreal ratio) {
    QPixmap square(QSize(stripSide, stripSide) * ratio);
    square.setDevicePixelRatio(ratio);
    square.fill(Qt::transparent);
    if (!thumbnail.isNull()) {
        QPainter painter(&square);
        drawFitted(painter, {0, 0, stripSide, stripSide}, thumbnail);
    }
    return square;
}

} // namespace

SimilarStrip::SimilarStrip(JobRunner& jobs, SampleSession& session, SimilarFinder& finder)
    : m_session(session), m_finder(finder), m_thumbnails(jobs),
      m_find(toolButton(tr("Find"), tr("Find the nearest samples"))), m_list(new QListWidget),
      m_note(noteLabel()), m_pages(new QStackedWidget), m_finding(jobs) {
    auto* metric = new QComboBox;
    metric->setObjectName("similarMetric");
    metric->setAccessibleName(tr("The distance between similar samples"));
    metric->addItems({tr("Cosine"), tr("L2")});
    m_find->setObjectName("findSimilar");
    m_note->setObjectName("similarNote");
    m_list->setObjectName("similarSamples");
    m_list->setAccessibleName(tr("Similar samples"));
    m_list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_list->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_list->setIconSize({stripSide, stripSide});
    m_pages->addWidget(m_list);
    m_pages->addWidget(m_note);
    auto* top = new QHBoxLayout;
    top->addWidget(plainLabel(tr("Similar")), 1);
    top->addWidget(m_find);
    top->addWidget(metric);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(2);
    column->addLayout(top);
    column->addWidget(m_pages);

    // Whoever holds an arrow key down wants none of the samples on the way.
    m_findSoon.setSingleShot(true);
    m_findSoon.setInterval(120);
    connect(&m_findSoon, &QTimer::timeout, this, &SimilarStrip::find);
    connect(m_find, &QToolButton::clicked, this, &SimilarStrip::find);
    connect(metric, &QComboBox::activated, this,
            [this](int item) { m_finder.setMetric(item == 0 ? Metric::Cosine : Metric::L2); });
    connect(m_list, &QListWidget::itemClicked, this, &SimilarStrip::open);
    connect(m_list, &QListWidget::itemActivated, this, &SimilarStrip::open);
    ContextMenu::offerForRows(*m_list, [this](ContextMenu& menu, const QModelIndex& row) {
        menu.addAction(tr("Go to This Sample"), this, [this, own = QPersistentModelIndex(row)] {
            if (own.isValid())
                open(m_list->item(own.row()));
        });
        menu.addCopy(tr("Copy Index"), row.data(Qt::UserRole).toString());
    });
    connect(&finder, &SimilarFinder::metricChanged, this, &SimilarStrip::follow);
    connect(&session, &SampleSession::activeChanged, this, &SimilarStrip::follow);
    connect(&session, &SampleSession::selectionChanged, this, &SimilarStrip::follow);
    connect(&session, &SampleSession::choiceChanged, this, &SimilarStrip::follow);
    connect(&m_thumbnails, &SampleModel::thumbnailsArrived, this, &SimilarStrip::showThumbnails);
    connect(&m_thumbnails, &SampleModel::thumbnailsOutdated, this,
            [this] { m_thumbnails.want(0, nearestListed, nearestListed); });
    connect(&m_thumbnails, &SampleModel::failed, this,
            [this](const Error& error) { say(sentenceOf(error), true); });
}

void SimilarStrip::follow() {
    const SampleContentPtr content = m_session.isActive() ? m_session.content() : nullptr;
    if (content) {
        setVisible(!content->embeddings.empty());
        layOutFor(m_session.hasImages());
        m_thumbnails.scales().setLimits(m_session.choice().limits);
    }
    const std::optional<SampleRef> sample = m_session.subject();
    const std::optional<SimilarQuery> query = sample ? m_finder.queryFor(*sample) : std::nullopt;
    // Merely opening a dataset is not worth a pass over it.
    const bool isUnasked =
        query && m_session.current() && content->anchor.location.scheme().empty() && query->isCheap();
    const bool isSame = query && m_query && sample == m_sample && query->vectors == m_query->vectors &&
                        query->metric == m_query->metric;
    if (isSame && (m_isUnasked || !isUnasked))
        return;
    m_sample = sample;
    m_query = query;
    m_isUnasked = isUnasked;
    m_finding.cancel();
    m_list->clear();
    if (!content || m_thumbnails.dataset() != content->dataset)
        m_thumbnails.setSamples(nullptr, {});
    m_find->setVisible(query && !isUnasked);
    isUnasked ? m_findSoon.start() : m_findSoon.stop();
    if (!query || isUnasked)
        m_pages->setCurrentWidget(m_list);
    else
        say(tr("Find compares this sample with all in %1.").arg(shownText(query->name)));
}

void SimilarStrip::layOutFor(bool hasImages) {
    QFont small = font();
    small.setPointSizeF(small.pointSizeF() * (hasImages ? 0.8 : 1));
    const int line = QFontMetrics(small).height();
    const QSize cell = hasImages ? QSize(stripSide + 5, stripSide + line + 6) : QSize();
    const int height = (hasImages ? cell.height() : nearestListed * (line + 2)) + 2 * m_list->frameWidth();
    if (m_pages->maximumHeight() == height)
        return;
    m_list->setFont(small);
    m_list->setViewMode(hasImages ? QListView::IconMode : QListView::ListMode);
    m_list->setMovement(QListView::Static);
    m_list->setWrapping(false);
    m_list->setGridSize(cell);
    m_pages->setFixedHeight(height);
}

void SimilarStrip::say(const QString& text, bool isError) {
    showNote(*m_note, text, isError);
    m_pages->setCurrentWidget(m_note);
}

void SimilarStrip::find() {
    if (!m_query)
        return;
    m_pages->setCurrentWidget(m_list);
    m_finding.start(
        {Priority::Ahead, m_isUnasked ? QString() : tr("Finding similar samples")},
        [query = *m_query,
         names = m_session.hasImages() ? nullptr : namingColumnOf(*m_session.content())](Job& job) {
            Nearest nearest{query.run(nearestListed, job).neighbours};
            for (const Neighbour& each : nearest.neighbours)
                nearest.names << (names ? nameIn(*names, each.index, job) : QString());
            return nearest;
        },
        [this](const Result<Nearest>& nearest) {
            nearest ? list(*nearest) : say(sentenceOf(nearest.error()), true);
        });
}

void SimilarStrip::list(const Nearest& nearest) {
    m_list->clear();
    std::vector<SampleRef> samples;
    for (const auto& [distance, index] : nearest.neighbours) {
        const QString name = nearest.names[std::ssize(samples)];
        const QString whole = tr("Sample %1, at %2").arg(index).arg(distanceText(distance));
        auto* item = new QListWidgetItem(m_list);
        item->setText(m_session.hasImages()
                          ? briefDistance(distance)
                          : u"%1  %2  %3"_qs.arg(distanceText(distance), "#" + QString::number(index), name));
        item->setSizeHint(m_session.hasImages() ? m_list->gridSize()
                                                : QSize(1, m_list->fontMetrics().height() + 2));
        item->setData(Qt::UserRole, static_cast<qlonglong>(index));
        item->setData(Qt::AccessibleTextRole, whole + u' ' + name);
        item->setToolTip(plainToolTip((whole + u'\n' + name).trimmed()));
        samples.push_back({m_sample->split, index});
    }
    if (!m_session.hasImages())
        return;
    m_thumbnails.setThumbnailSide(qRound(stripSide * devicePixelRatio()));
    m_thumbnails.setSamples(m_session.content()->dataset, std::move(samples));
    m_thumbnails.want(0, nearestListed, nearestListed);
    showThumbnails();
}

void SimilarStrip::showThumbnails() {
    for (int row = 0; row < std::min(m_list->count(), m_thumbnails.rowCount()); ++row)
        m_list->item(row)->setIcon(
            iconOf(m_thumbnails.index(row).data(Qt::DecorationRole).value<QImage>(), devicePixelRatio()));
}

void SimilarStrip::open(const QListWidgetItem* item) {
    const SampleRef sample{m_sample->split, item->data(Qt::UserRole).toLongLong()};
    // Going there clears the list, which is still handling the click.
    QTimer::singleShot(0, this, [this, sample, from = *m_sample] {
        if (m_sample != from)
            return;
        if (sample.split == 0 && m_session.rows()->isShown[sample.index])
            m_session.select({sample}, sample);
        else
            m_finder.show(from, sample.index);
    });
}

} // namespace tg::ui
