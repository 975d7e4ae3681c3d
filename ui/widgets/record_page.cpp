#include "ui/widgets/record_page.h"

#include "core/render/plane.h"
#include "ui/support/text.h"
#include "ui/widgets/menus/context_menu.h"

#include <QHeaderView>
#include <QPainter>
#include <QScrollBar>
#include <QStyledItemDelegate>
#include <QTextLayout>

namespace tg::ui {
namespace {

constexpr int pagePadding = 4;

} // namespace

/// A row for each field. The vertical header has its name.
class RecordPage::Model : public QAbstractListModel {
public:
    Model(QObject* parent, const ThumbnailCache& thumbnails)
        : QAbstractListModel(parent), m_thumbnails(thumbnails) {}

    void setFields(int count, std::function<RecordField(int)> fieldAt) {
        const bool isReset = count != m_count;
        if (isReset)
            beginResetModel();
        m_count = count;
        m_fieldAt = std::move(fieldAt);
        m_values.clear();
        if (isReset)
            endResetModel();
        else if (count > 0)
            Q_EMIT headerDataChanged(Qt::Vertical, 0, count - 1);
        announce();
    }
    void setValue(int row, CellPreview value) { m_values[row] = std::move(value); }
    void announce() {
        if (m_count > 0)
            Q_EMIT dataChanged(index(0), index(m_count - 1));
    }

    RecordField fieldAt(int row) const { return m_fieldAt(row); }
    QString nameAt(int row) const { return shownText(fieldAt(row).name); }
    QString typeAt(int row) const {
        const RecordField field = fieldAt(row);
        return shownText(cellTypeName(*field.values, field.cell.size()));
    }
    /// Null until it has been read.
    const CellPreview* valueAt(int row) const {
        const auto found = m_values.find(row);
        return found != m_values.end() ? &found->second : nullptr;
    }
    std::optional<PictureRef> pictureAt(int row) const {
        if (!valueAt(row) || valueAt(row)->kind != CellPreview::Kind::Picture)
            return std::nullopt;
        const RecordField field = fieldAt(row);
        return PictureRef{field.values, field.cell[0].start};
    }
    const Thumbnail* thumbnailAt(int row) const {
        const std::optional<PictureRef> picture = pictureAt(row);
        return picture ? m_thumbnails.find(*picture) : nullptr;
    }

    int rowCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : m_count; }

    QVariant data(const QModelIndex& at, int role) const override {
        const CellPreview* value = at.isValid() ? valueAt(at.row()) : nullptr;
        if (!value)
            return {};
        const Thumbnail* thumbnail = thumbnailAt(at.row());
        if (role == Qt::AccessibleTextRole)
            return nameAt(at.row()) + ": " + textOfCell(*value, thumbnail);
        if (role == Qt::ToolTipRole)
            return plainToolTip(nameAt(at.row()) + ": " + typeAt(at.row()) +
                                (value->text.size() > 2000 ? "" : u'\n' + textOfCell(*value, thumbnail)));
        return dataOfCell(*value, thumbnail, role);
    }

    QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
        const bool isName =
            orientation == Qt::Vertical && role == Qt::DisplayRole && section >= 0 && section < m_count;
        return isName ? nameAt(section) : QVariant();
    }

private:
    const ThumbnailCache& m_thumbnails;
    int m_count = 0;
    std::function<RecordField(int)> m_fieldAt;
    std::map<int, CellPreview> m_values;
};

/// Puts a value beside its name, or below it if it needs the room.
class RecordPage::Delegate : public QStyledItemDelegate {
public:
    explicit Delegate(RecordPage& page) : QStyledItemDelegate(&page), m_page(page) {}

    /// Finds the widths that names and types need, from the first of them.
    void measure() {
        const Model& model = *m_page.m_model;
        const QFontMetrics metrics = m_page.fontMetrics();
        m_names = m_types = 0;
        for (int row = 0; row < std::min(200, model.rowCount({})); ++row) {
            m_names = std::max(m_names, metrics.horizontalAdvance(model.nameAt(row)) + 4 * pagePadding);
            if (m_page.m_detail == Detail::Brief)
                m_types = std::max(m_types, metrics.horizontalAdvance(model.typeAt(row)) + 4 * pagePadding);
        }
    }

    int heightOf(int row) const { return placesOf(row).height; }

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        const Model& model = *m_page.m_model;
        const Places places = placesOf(index.row());
        const QFontMetrics metrics = m_page.fontMetrics();
        const bool isSelected = option.state.testFlag(QStyle::State_Selected);
        painter->save();
        if (isSelected) {
            QColor tint = option.palette.color(QPalette::Highlight);
            tint.setAlpha(option.state.testFlag(QStyle::State_HasFocus) ? 70 : 40);
            painter->fillRect(option.rect, option.palette.base());
            painter->fillRect(option.rect, tint);
        }
        painter->setClipRect(option.rect);
        painter->translate(option.rect.topLeft());
        const auto write = [&](const QRect& place, const QString& text, Qt::TextElideMode mode) {
            painter->drawText(place, Qt::AlignVCenter | Qt::TextSingleLine,
                              metrics.elidedText(text, mode, place.width() - pagePadding));
        };
        painter->setPen(
            option.palette.color(places.type.isEmpty() ? QPalette::PlaceholderText : QPalette::Text));
        write(places.name, model.nameAt(index.row()), Qt::ElideMiddle);
        painter->setPen(option.palette.color(QPalette::PlaceholderText));
        if (!places.type.isEmpty())
            write(places.type, model.typeAt(index.row()), Qt::ElideMiddle);
        if (!places.picture.isEmpty()) {
            painter->setRenderHint(QPainter::SmoothPixmapTransform);
            painter->drawImage(places.picture, model.thumbnailAt(index.row())->image);
        }
        const QVariant colour = index.data(Qt::ForegroundRole);
        painter->setPen(colour.isValid() ? colour.value<QColor>() : option.palette.color(QPalette::Text));
        painter->setFont(index.data(Qt::FontRole).value<QFont>().resolve(option.font));
        if (places.wrapped)
            places.wrapped->draw(painter, places.value.topLeft(), {},
                                 m_page.viewport()->rect().translated(-option.rect.topLeft()));
        else if (const CellPreview* value = model.valueAt(index.row()))
            write(places.value,
                  elidedTextOfCell(*value, model.thumbnailAt(index.row()), metrics,
                                   places.value.width() - pagePadding),
                  Qt::ElideNone);
        painter->restore();
    }

    /// Those that are kept are of other values.
    void forgetLayouts() { m_layouts.clear(); }

private:
    struct Places {
        QRect name;
        QRect type;
        QRect picture;
        QRect value;
        QString text;
        const QTextLayout* wrapped = nullptr;
        int height = 0;
    };

    Places placesOf(int row) const {
        const Model& model = *m_page.m_model;
        const QFontMetrics metrics = m_page.fontMetrics();
        const bool isFull = m_page.m_detail == Detail::Full;
        const int line = metrics.height();
        const int width = std::max(40, m_page.viewport()->width() - 2 * pagePadding);
        const Thumbnail* thumbnail = model.thumbnailAt(row);
        QSize size = thumbnail ? thumbnail->image.deviceIndependentSize().toSize() : QSize(0, 0);
        Places places;
        places.text = model.valueAt(row) ? textOfCell(*model.valueAt(row), thumbnail, isFull) : QString();
        places.name = {pagePadding, pagePadding, std::min(m_names, width * (isFull ? 5 : 3) / 10), line};
        places.type = {places.name.right() + 1, pagePadding, std::min(m_types, width / 5), line};
        places.value = {places.type.right() + 1, pagePadding, width + pagePadding - places.type.right(),
                        line};
        const auto fits = [&](const QString& text, const QRect& place) {
            return text.size() < 500 && !text.contains(u'\n') &&
                   metrics.horizontalAdvance(text) < place.width() - pagePadding;
        };
        if (!isFull) {
            places.picture = {places.value.topLeft(), size};
            places.value.setLeft(places.value.left() + (size.isEmpty() ? 0 : size.width() + 2 * pagePadding));
        } else if (model.pictureAt(row) || !fits(places.text, places.value) ||
                   !fits(model.nameAt(row), places.name)) {
            if (size.width() > width)
                size.scale(width, size.height(), Qt::KeepAspectRatio);
            places.name.setWidth(width);
            places.picture = {QPoint(pagePadding, pagePadding + line + 2), size};
            places.wrapped = &layoutOf(row, places.text, width);
            places.value = {pagePadding, places.picture.bottom() + 1, width,
                            static_cast<int>(std::ceil(places.wrapped->boundingRect().height()))};
        }
        places.height = std::max(places.value.bottom(), places.picture.bottom()) + 1 + pagePadding;
        return places;
    }

    /// A long text is too slow to lay out each time that it is drawn.
    const QTextLayout& layoutOf(int row, QString text, int width) const {
        text.replace(u'\n', QChar::LineSeparator);
        QTextLayout& layout = m_layouts[row];
        if (layout.lineCount() > 0 && layout.text() == text && layout.lineAt(0).width() == width)
            return layout;
        QTextOption wrapping;
        wrapping.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
        layout.setText(text);
        layout.setFont(m_page.font());
        layout.setTextOption(wrapping);
        layout.setCacheEnabled(true);
        layout.beginLayout();
        qreal top = 0;
        for (QTextLine line = layout.createLine(); line.isValid(); line = layout.createLine()) {
            line.setLineWidth(width);
            line.setPosition({0, top});
            top += line.height();
        }
        layout.endLayout();
        return layout;
    }

    RecordPage& m_page;
    int m_names = 0;
    int m_types = 0;
    mutable std::map<int, QTextLayout> m_layouts;
};

RecordPage::RecordPage(JobRunner& jobs, Detail detail)
    : m_detail(detail), m_thumbnails(jobs, detail == Detail::Full ? QSize(640, 480) : QSize(160, 96),
                                     [this] { readInSight(); }),
      m_model(new Model(this, m_thumbnails)), m_delegate(new Delegate(*this)), m_reading(jobs) {
    setModel(m_model);
    setItemDelegate(m_delegate);
    setSelectionMode(SingleSelection);
    setAlternatingRowColors(true);
    setShowGrid(false);
    setTabKeyNavigation(false);
    setVerticalScrollMode(ScrollPerPixel);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    // A bar that came and went would change the width, and so the height that it depends on.
    if (detail == Detail::Full)
        setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    verticalScrollBar()->setSingleStep(fontMetrics().height());
    horizontalHeader()->hide();
    horizontalHeader()->setStretchLastSection(true);
    verticalHeader()->hide();
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 2 * pagePadding);
    m_readSoon.setSingleShot(true);
    ContextMenu::offerForRows(*this, [this, &jobs](ContextMenu& menu, const QModelIndex& row) {
        const auto [name, values, cell] = m_model->fieldAt(row.row());
        PlaneSpec plane{wholeBox(values->shape)};
        std::ranges::copy(cell, plane.box.begin());
        const auto rank = static_cast<int>(plane.box.size());
        const int listed = rank - static_cast<int>(cell.size());
        plane.rowAxis = listed > 1 ? rank - 2 : noAxis;
        plane.columnAxis = listed > 0 ? rank - 1 : noAxis;
        if (listed <= 2 && !values->problem() && !plane.allCells().isEmpty())
            menu.addCopy(tr("Copy Value"), jobs, values, plane, plane.allCells())->setObjectName("copyValue");
        menu.addCopy(tr("Copy Name"), QString::fromStdString(name));
    });
    connect(&m_readSoon, &QTimer::timeout, this, &RecordPage::readInSight);
    connect(verticalScrollBar(), &QScrollBar::valueChanged, this, [this] { m_readSoon.start(0); });
}

void RecordPage::showFields(int count, std::function<RecordField(int)> fieldAt) {
    m_reading.cancel();
    // These fields are arrays of their own record, which their thumbnails would keep in memory.
    if (m_detail == Detail::Brief)
        m_thumbnails.clear();
    m_model->setFields(count, std::move(fieldAt));
    m_delegate->forgetLayouts();
    m_delegate->measure();
    readInSight();
}

void RecordPage::clear() {
    showFields(0, nullptr);
    m_thumbnails.clear();
}

void RecordPage::mark(int field) {
    setCurrentIndex(m_model->index(field));
}

void RecordPage::resizeEvent(QResizeEvent* event) {
    QTableView::resizeEvent(event);
    m_readSoon.start(0);
}

void RecordPage::readInSight() {
    const int first = std::max(0, rowAt(0));
    const int end = std::min(m_model->rowCount({}),
                             first + viewport()->height() / verticalHeader()->defaultSectionSize() + 2);
    fitRows();
    std::vector<std::pair<int, RecordField>> wanted;
    std::vector<PictureRef> pictures;
    for (int row = first; row < end; ++row) {
        if (!m_model->valueAt(row))
            wanted.emplace_back(row, m_model->fieldAt(row));
        else if (const std::optional<PictureRef> picture = m_model->pictureAt(row);
                 picture && rowViewportPosition(row) < viewport()->height())
            pictures.push_back(*picture);
    }
    m_thumbnails.want(pictures, devicePixelRatioF());
    if (wanted.empty() || m_reading.isRunning()) // Its end leads here again.
        return;
    const PreviewLimits limits =
        m_detail == Detail::Full ? PreviewLimits{1024, 64 * KiB} : PreviewLimits{12, 400};
    const auto read = [wanted, limits](Job& job) {
        std::vector<CellPreview> values(wanted.size());
        job.forEach(std::ssize(wanted), [&](int64_t number) {
            const RecordField& field = wanted[number].second;
            const auto cells = attempt([&] { return previewColumn(*field.values, field.cell, limits, job); });
            values[number] = cells
                                 ? cells->front()
                                 : CellPreview{CellPreview::Kind::Unreadable, "⚠ " + cells.error().message()};
        });
        return values;
    };
    m_reading.start({}, read, [this, wanted](const Result<std::vector<CellPreview>>& values) {
        for (size_t number = 0; number < wanted.size(); ++number)
            m_model->setValue(wanted[number].first, values ? (*values)[number]
                                                           : CellPreview{CellPreview::Kind::Unreadable,
                                                                         "⚠ " + values.error().message()});
        readInSight();
    });
}

void RecordPage::fitRows() {
    for (int row = std::max(0, rowAt(0));
         row < m_model->rowCount({}) && rowViewportPosition(row) < viewport()->height(); ++row) {
        // What is still on its way keeps the height that it had in the last record, so the page does not
        // jump.
        if (m_model->valueAt(row) && (!m_model->pictureAt(row) || m_model->thumbnailAt(row)))
            setRowHeight(row, m_delegate->heightOf(row));
    }
    m_model->announce();
}

} // namespace tg::ui
