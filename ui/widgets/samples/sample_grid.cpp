#include "ui/widgets/samples/sample_grid.h"

#include "ui/support/text.h"
#include "ui/widgets/labels.h"

#include <QKeyEvent>
#include <QPainter>
#include <QScrollBar>
#include <QStyledItemDelegate>
#include <QtMath>

namespace tg::ui {
namespace {

constexpr int margin = 4;

QFont captionFont(QFont font) {
    font.setPointSizeF(font.pointSizeF() * 0.88);
    return font;
}

/// A crossed frame for a broken picture, and an empty one for a missing one.
void drawFault(QPainter& painter, const QRect& room, const QString& word, bool isBroken,
               const QPalette& palette) {
    const QColor colour = palette.color(isBroken ? errorRole : QPalette::PlaceholderText);
    painter.setBrush(palette.window());
    painter.setPen(QPen(colour, 1, isBroken ? Qt::SolidLine : Qt::DashLine));
    painter.drawRect(room.adjusted(0, 0, -1, -1));
    const QString sign = isBroken ? u"✕"_qs : u"–"_qs;
    const bool fits = painter.fontMetrics().horizontalAdvance(word) < room.width();
    painter.drawText(room, Qt::AlignCenter, fits ? sign + u'\n' + word : sign);
}

/// An excluded sample is faded and struck through, and its tags lie along its lower edge.
void drawEdits(QPainter& painter, const QRect& picture, const TileText& text, const QPalette& palette) {
    if (text.isExcluded) {
        QColor veil = palette.color(QPalette::Base);
        veil.setAlpha(150);
        painter.fillRect(picture, veil);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(QPen(palette.color(errorRole), 2));
        painter.drawLine(picture.bottomLeft(), picture.topRight());
        painter.setRenderHint(QPainter::Antialiasing, false);
    }
    if (text.tags.isEmpty())
        return;
    const QString tags = painter.fontMetrics().elidedText(text.tags, Qt::ElideRight, picture.width() - 4);
    QRect label(0, 0, painter.fontMetrics().horizontalAdvance(tags) + 4, painter.fontMetrics().height());
    label.moveBottomLeft(picture.bottomLeft());
    painter.fillRect(label, QColor(255, 213, 79));
    painter.setPen(Qt::black);
    painter.drawText(label, Qt::AlignCenter, tags);
}

class ThumbnailDelegate final : public QStyledItemDelegate {
public:
    explicit ThumbnailDelegate(QListView* grid) : QStyledItemDelegate(grid), m_grid(grid) {}

    QSize sizeHint(const QStyleOptionViewItem&, const QModelIndex&) const override {
        return m_grid->gridSize();
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        const auto& model = static_cast<const SampleModel&>(*index.model());
        const TileText text = model.textOf(index.row());
        const bool isSelected = text.isSelected || option.state.testFlag(QStyle::State_Selected);
        painter->save();
        painter->setPen(option.state.testFlag(QStyle::State_HasFocus) ? QPen(option.palette.text(), 1)
                                                                      : Qt::NoPen);
        painter->setBrush(isSelected ? option.palette.highlight() : Qt::NoBrush);
        painter->drawRect(option.rect.adjusted(1, 1, -2, -2));

        const QSize size = m_grid->iconSize();
        const QRect picture(option.rect.topLeft() + QPoint((option.rect.width() - size.width()) / 2, margin),
                            size);
        painter->setFont(captionFont(option.font));
        if (const auto thumbnail = index.data(Qt::DecorationRole).value<QImage>(); !thumbnail.isNull())
            drawFitted(*painter, picture, thumbnail);
        else if (const QString fault = index.data(SampleModel::FaultRole).toString(); !fault.isEmpty())
            drawFault(*painter, picture, fault, index.data(SampleModel::IsBrokenRole).toBool(),
                      option.palette);
        else
            painter->fillRect(picture, option.palette.window());
        drawEdits(*painter, picture, text, option.palette);

        const QFontMetrics metrics = painter->fontMetrics();
        QRect line(option.rect.left() + 2, picture.bottom() + 2, option.rect.width() - 4, metrics.height());
        const auto write = [&](const QString& words, QPalette::ColorRole colour, Qt::TextElideMode elision) {
            painter->setPen(option.palette.color(isSelected ? QPalette::HighlightedText : colour));
            painter->drawText(line, Qt::AlignCenter, metrics.elidedText(words, elision, line.width()));
            line.translate(0, line.height());
        };
        // A line may end in a number, which must not lose its last digits unseen.
        // The number follows the last line that it has, or it would seem to be of the picture below.
        for (int i = 0; i < model.captions().lines && (text.lines.isEmpty() || i < text.lines.size()); ++i)
            write(text.lines.value(i), i == text.alarmingLine ? errorRole : QPalette::Text,
                  i > 0 ? Qt::ElideMiddle : Qt::ElideRight);
        // Files' names differ at their ends, and classes' at their starts.
        if (model.captions().lines == 0 && model.hasCaptions())
            write(index.data().toString(), QPalette::Text,
                  model.dataset()->classes.empty() ? Qt::ElideMiddle : Qt::ElideRight);
        write(index.data(SampleModel::PlaceRole).toString() +
                  (text.note.isEmpty() ? QString() : " · " + text.note),
              QPalette::PlaceholderText, text.note.isEmpty() ? Qt::ElideLeft : Qt::ElideRight);
        painter->restore();
    }

private:
    QListView* m_grid;
};

} // namespace

QRect fittedIn(const QRect& room, const QSize& size) {
    QRect target({}, size.scaled(room.size(), Qt::KeepAspectRatio).expandedTo({1, 1}));
    target.moveCenter(room.center());
    return target;
}

void drawCheckerboard(QPainter& painter, const QRect& area) {
    static const QImage squares = [] {
        constexpr int side = 6;
        QImage pair(2, 2, QImage::Format_RGB32);
        pair.fill(qRgb(204, 204, 204));
        pair.setPixel(0, 0, qRgb(153, 153, 153));
        pair.setPixel(1, 1, qRgb(153, 153, 153));
        return pair.scaled(2 * side, 2 * side);
    }();
    painter.setBrushOrigin(area.topLeft());
    painter.fillRect(area, squares);
}

QRect drawFitted(QPainter& painter, const QRect& room, const QImage& image) {
    QRect target = fittedIn(room, image.size());
    // One that was made for this room may have been rounded the other way, and scaling would blur it.
    const QSize own = (QSizeF(image.size()) / painter.device()->devicePixelRatio()).toSize();
    if (std::abs(own.width() - target.width()) <= 1 && std::abs(own.height() - target.height()) <= 1)
        target.setSize(own.boundedTo(room.size()).expandedTo({1, 1}));
    if (image.hasAlphaChannel())
        drawCheckerboard(painter, target);
    painter.setRenderHint(QPainter::SmoothPixmapTransform,
                          qRound(target.width() * painter.device()->devicePixelRatio()) < image.width());
    painter.drawImage(target, image);
    return target;
}

int SampleGrid::sizeFor(int64_t side) {
    constexpr int forPhotographs = 128;
    // A whole multiple gives each pixel a square of the same size.
    const int64_t enlarged = side * divideUp(usualSize, std::max<int64_t>(side, 1));
    return static_cast<int>(std::clamp<int64_t>(enlarged, usualSize, forPhotographs));
}

SampleGrid::SampleGrid(JobRunner& jobs) : m_model(jobs) {
    setObjectName("samples");
    setAccessibleName(tr("Samples"));
    setModel(&m_model);
    setItemDelegate(new ThumbnailDelegate(this));
    setFlow(LeftToRight);
    setWrapping(true);
    setResizeMode(Adjust);
    setUniformItemSizes(true);
    setSelectionMode(ExtendedSelection);
    setVerticalScrollMode(ScrollPerPixel);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    setThumbnailSize(usualSize);

    connect(this, &QListView::doubleClicked, this, &SampleGrid::opened);
    m_askSoon.setSingleShot(true);
    connect(&m_askSoon, &QTimer::timeout, this, &SampleGrid::askForThumbnails);
    connect(verticalScrollBar(), &QScrollBar::valueChanged, this, [this] { m_askSoon.start(0); });
    connect(&m_model, &SampleModel::thumbnailsOutdated, this, [this] { m_askSoon.start(0); });
    connect(&m_model, &SampleModel::modelReset, this, &SampleGrid::fitCells);
    connect(&m_model, &SampleModel::captionsChanged, this, &SampleGrid::fitCells);
    connect(&m_model, &SampleModel::thumbnailsArrived, viewport(), qOverload<>(&QWidget::update));
}

void SampleGrid::setThumbnailSize(int size) {
    setIconSize({size, size});
    fitCells();
    scrollTo(currentIndex());
}

void SampleGrid::fitCells() {
    const QFontMetrics metrics(captionFont(font()));
    const Dataset none;
    const Dataset& dataset = m_model.dataset() ? *m_model.dataset() : none;
    int text = metrics.horizontalAdvance(dataset.splits.size() > 1 ? u"train 00000"_qs : u"000000"_qs);
    for (const SampleClass& each :
         std::span(dataset.classes).first(std::min<size_t>(dataset.classes.size(), 100)))
        text =
            std::max(text, std::min(metrics.horizontalAdvance(shownText(each.name)), 6 * metrics.height()));
    for (const QString& example : m_model.captions().examples)
        text = std::max(text, std::min(metrics.horizontalAdvance(example), 9 * metrics.height()));
    const int lines = 1 + std::max(m_model.captions().lines, m_model.hasCaptions() ? 1 : 0);
    const int least = std::max(iconSize().width(), text + 2) + 2 * margin;
    // The columns share what is left over.
    const int room = std::max(least, viewport()->width() - 2);
    const QSize cell(room / (room / least), iconSize().height() + lines * metrics.height() + 2 * margin + 1);
    if (cell != gridSize())
        setGridSize(cell);
    viewport()->update();
    m_askSoon.start(0);
}

void SampleGrid::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
        Q_EMIT opened();
    else
        QListView::keyPressEvent(event);
}

void SampleGrid::resizeEvent(QResizeEvent* event) {
    QListView::resizeEvent(event);
    fitCells();
}

// The right button only opens a menu, whose owner knows what is selected.
void SampleGrid::mousePressEvent(QMouseEvent* event) {
    if (event->button() != Qt::RightButton)
        QListView::mousePressEvent(event);
}

void SampleGrid::mouseDoubleClickEvent(QMouseEvent* event) {
    if (event->button() == Qt::LeftButton)
        QListView::mouseDoubleClickEvent(event);
}

void SampleGrid::updateGeometries() {
    QListView::updateGeometries();
    verticalScrollBar()->setSingleStep(gridSize().height() / 3);
    m_askSoon.start(0);
}

void SampleGrid::askForThumbnails() {
    const auto firstBelow = [this](int y) {
        const auto& all = m_model.samples();
        return static_cast<int>(
            std::ranges::partition_point(
                all,
                [&](const SampleRef& sample) {
                    return visualRect(m_model.index(static_cast<int>(&sample - all.data()))).bottom() < y;
                }) -
            all.begin());
    };
    m_model.setThumbnailSide(qFloor(iconSize().width() * devicePixelRatio()));
    const int sight = viewport()->height() + gridSize().height();
    const int end = firstBelow(sight + viewport()->height());
    m_model.want(firstBelow(0), firstBelow(sight), end);
    Q_EMIT rowsWanted(firstBelow(0), end);
}

std::vector<SampleRef> SampleGrid::selectedSamples() const {
    if (!selectionModel()->hasSelection())
        return {};
    std::vector<bool> isSelected(m_model.samples().size());
    for (const QItemSelectionRange& range : selectionModel()->selection())
        std::fill_n(isSelected.begin() + range.top(), range.height(), true);
    std::vector<SampleRef> selected;
    for (size_t row = 0; row < isSelected.size(); ++row) {
        if (isSelected[row])
            selected.push_back(m_model.samples()[row]);
    }
    return selected;
}

bool SampleGrid::selectSamples(const std::vector<SampleRef>& samples) {
    // Qt is slow with a selection in very many pieces.
    constexpr int mostPieces = 2000;
    const auto isWanted = [&](const SampleRef& sample) {
        return std::ranges::binary_search(samples, sample);
    };
    const std::vector<SampleRef>& rows = m_model.samples();
    QItemSelection selection;
    for (auto end = samples.empty() ? rows.end() : rows.begin(); end != rows.end();) {
        const auto begin = std::find_if(end, rows.end(), isWanted);
        end = std::find_if_not(begin, rows.end(), isWanted);
        if (begin != end)
            selection.select(m_model.index(static_cast<int>(begin - rows.begin())),
                             m_model.index(static_cast<int>(end - rows.begin()) - 1));
        if (selection.size() > mostPieces) {
            clearSelection();
            return false;
        }
    }
    selectionModel()->select(selection, QItemSelectionModel::ClearAndSelect);
    return true;
}

void SampleGrid::setCurrentSample(const SampleRef& sample) {
    const std::vector<SampleRef>& rows = m_model.samples();
    if (const auto row = std::ranges::find(rows, sample); row != rows.end())
        selectionModel()->setCurrentIndex(m_model.index(static_cast<int>(row - rows.begin())),
                                          QItemSelectionModel::NoUpdate);
}

void SampleGrid::reveal(const SampleRef& sample) {
    const int before = verticalScrollBar()->value();
    setCurrentSample(sample);
    verticalScrollBar()->setValue(before);
    if (!viewport()->rect().contains(visualRect(currentIndex()).center()))
        scrollTo(currentIndex());
}

int SampleGrid::columns() const {
    const int top = visualRect(m_model.index(0)).top();
    int count = 1;
    while (count < m_model.rowCount() && visualRect(m_model.index(count)).top() == top)
        ++count;
    return count;
}

double SampleGrid::scrolled() const {
    const double lines = verticalScrollBar()->value() / static_cast<double>(gridSize().height());
    return lines > 0 ? std::round(lines * columns() * 1000) / 1000 : 0;
}

void SampleGrid::setScrolled(double samples) {
    if (samples <= 0)
        return scrollToTop();
    doItemsLayout(); // Until then the bar has no range.
    const double pixels = samples / columns() * gridSize().height();
    verticalScrollBar()->setValue(qRound(std::min<double>(pixels, verticalScrollBar()->maximum())));
}

} // namespace tg::ui
