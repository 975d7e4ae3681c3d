#include "ui/views/gallery/gallery_view.h"

#include "core/engine/cost/read_cost.h"
#include "ui/views/gallery/gallery_bar.h"
#include "ui/views/gallery/range_bar.h"
#include "ui/widgets/menus/context_menu.h"
#include "ui/widgets/samples/sample_grid.h"

#include <QApplication>
#include <QBoxLayout>
#include <QLineEdit>
#include <QMenu>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QSlider>
#include <QToolButton>

namespace tg::ui {

GalleryView::GalleryView(JobRunner& jobs, OpenSources& sources, SampleSession& session)
    : SampleView("gallery", tr("Gallery"), session), m_bar(new GalleryBar), m_grid(new SampleGrid(jobs)),
      m_captions(jobs, session, m_grid->samples()) {
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(3);
    layout->addWidget(m_grid, 1);
    layout->addWidget(m_bar);
    layout->addWidget(new RangeBar(m_grid->samples(), [&session](const std::optional<Limits>& limits) {
        session.change([&](SampleChoice& choice) { choice.limits = limits; });
    }));
    setFocusProxy(m_grid);

    connectGrid();
    connect(m_bar->goTo, &QLineEdit::returnPressed, this, &GalleryView::goToTyped);
    connect(m_bar->captions->menu(), &QMenu::aboutToShow, this,
            [this] { m_captions.fillMenu(*m_bar->captions->menu()); });
    connect(m_bar->size, &QSlider::valueChanged, this, [this](int size) {
        m_place.zoom = size / static_cast<double>(suitedSize());
        m_grid->setThumbnailSize(size);
        Q_EMIT displayChanged();
    });
    connect(&sources, &OpenSources::closed, this, [this](const Location& location) {
        std::erase_if(m_places, [&](const auto& each) { return each.first.first == location; });
        if (m_set.first == location)
            m_set = {};
    });
}

void GalleryView::connectGrid() {
    connect(m_grid, &SampleGrid::opened, this, [this] {
        if (const QModelIndex row = m_grid->currentIndex(); row.isValid())
            session().openImage(m_grid->samples().samples()[row.row()]);
    });
    ContextMenu::offerForRows(*m_grid, [this](ContextMenu&, const QModelIndex& row) {
        const SampleRef sample = m_grid->samples().samples()[row.row()];
        const bool isSelected = std::ranges::binary_search(session().selected(), sample);
        isSelected ? session().goTo(sample) : session().select({sample}, sample);
    });
    connect(m_grid, &SampleGrid::rowsWanted, this,
            [this](int first, int end) { m_captions.want(first, end); });
    m_offer.placeOn(*m_grid, ReadOffer::Extent::InSight, [this] {
        m_offer.withdraw();
        m_grid->samples().setAllowance(std::nullopt);
        Q_EMIT m_grid->samples().thumbnailsOutdated();
    });
    const auto offerRest = [this] {
        const int64_t bytes = m_grid->samples().withheldBytes();
        bytes > 0 ? m_offer.show(bytes, false) : m_offer.withdraw();
    };
    connect(m_grid, &SampleGrid::rowsWanted, this, offerRest);
    connect(&m_grid->samples(), &SampleModel::thumbnailsArrived, this, offerRest);
    connect(&m_grid->samples(), &SampleModel::modelReset, this, offerRest);
    connect(&m_grid->samples(), &SampleModel::failed, this, &View::failed);
    connect(m_grid->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            &GalleryView::tellSelection);
    connect(m_grid->selectionModel(), &QItemSelectionModel::currentChanged, this,
            [this](const QModelIndex& row) {
                if (m_isFollowing || !row.isValid())
                    return;
                const QScopedValueRollback following(m_isFollowing, true);
                session().goTo(m_grid->samples().samples()[row.row()]);
            });
    const auto noteScroll = [this] {
        if (m_isFollowing || m_grid->samples().rowCount() == 0 || m_isPlaceGiven)
            return;
        m_place.scrolled = m_grid->scrolled();
        Q_EMIT displayChanged();
    };
    connect(m_grid->verticalScrollBar(), &QScrollBar::valueChanged, this, noteScroll);
    connect(m_grid->verticalScrollBar(), &QScrollBar::rangeChanged, this, noteScroll);
}

bool GalleryView::accepts(const ArrayRef& shown) const {
    return SampleSession::accepts(shown) &&
           (holdsImages(*shown.array) || holdsImages(*session().anchorFor(shown).array));
}

bool GalleryView::isListed(const ArrayRef& shown) const {
    return accepts(shown) && !holdsWeights(*shown.array) && !shown.array->gapAt;
}

int GalleryView::suitability(const ArrayRef& shown, const Slice& slice) const {
    // Whoever asks for a slice does not want a view that ignores it.
    const SliceState first(*shown.array);
    // Planes along time or depth are not samples.
    const bool isStack =
        std::ranges::count(first.kinds(), AxisKind::Y) > 0 && first.kinds()[0] == AxisKind::Other;
    const bool isPlain = shown.array->pictures() || (isNamedAsImages(*shown.array) && !isStack);
    return isPlain && slice == first.slice() ? 20 : -1;
}

bool GalleryView::hasWorkQueued() const {
    return m_grid->isBusy() || m_captions.isBusy();
}

void GalleryView::setDisplay(const DisplaySettings& settings) {
    if (settings.colours && settings.colours->lockedRange)
        session().change([&](SampleChoice& choice) { choice.limits = settings.colours->lockedRange; });
    if (!settings.zoom)
        return;
    m_place.zoom = std::clamp(settings.zoom->factor, 0.0, 100.0);
    m_place.scrolled = settings.zoom->row;
    m_isPlaceGiven = session().isBusy();
    if (content() && !m_isPlaceGiven)
        applyPlace();
}

std::optional<ItemName> GalleryView::currentItem() const {
    const SampleModel& model = m_grid->samples();
    if (model.rowCount() == 0)
        return std::nullopt;
    const SampleRef sample = session().current().value_or(model.samples().front());
    const Array& images = *model.dataset()->splits[sample.split].images;
    return images.pictures() ? std::optional(ItemName{images.name, sample.index}) : std::nullopt;
}

void GalleryView::markCell(const CellRect& cell) {
    m_marked = cell.row;
    m_selectsMarked = false;
    if (!session().isBusy())
        revealMarked();
}

void GalleryView::revealMarked() {
    if (!m_marked || !content())
        return;
    const SampleRef sample{0, *std::exchange(m_marked, std::nullopt)};
    if (sample.index >= content()->table.count || !rows()->isShown[sample.index])
        return;
    m_selectsMarked ? session().select({sample}, sample) : session().goTo(sample);
    if (m_selectsMarked)
        m_grid->scrollTo(m_grid->currentIndex(), QAbstractItemView::PositionAtCenter);
}

void GalleryView::followSet() {
    const ArrayRef& anchor = session().anchor();
    if (!anchor.array || m_set == SetKey(anchor.location, anchor.array->name))
        return;
    if (!m_set.first.isEmpty())
        m_places[m_set] = m_place;
    const bool isAlike = std::exchange(m_isOfPictures, anchor.array->pictures() != nullptr) == m_isOfPictures;
    m_set = {anchor.location, anchor.array->name};
    m_place = m_places.try_emplace(m_set, Place{.zoom = isAlike ? m_place.zoom : 1}).first->second;
    m_isPlaceGiven = false;
    m_marked.reset();
}

void GalleryView::showContent() {
    followSet();
    m_captions.follow(content());
}

void GalleryView::showRows(bool) {
    {
        const QScopedValueRollback following(m_isFollowing, true);
        SampleModel& model = m_grid->samples();
        const DatasetPtr dataset = content() && session().hasImages() ? content()->dataset : nullptr;
        const ArrayRef before = std::exchange(m_anchor, dataset ? content()->anchor : ArrayRef());
        const bool isSameOrder =
            !dataset || std::exchange(m_place.rows, session().choice().rows) == m_place.rows;
        const bool continues = dataset && (m_anchor.array == before.array || m_anchor.grewFrom(before)) &&
                               dataset->splits.size() == model.dataset()->splits.size();
        const int size = dataset ? qRound(m_place.zoom * suitedSize()) : 0;
        if (!continues)
            model.setAllowance(isOverNetwork(m_anchor.location) ? std::optional(unaskedBytes(true))
                                                                : std::nullopt);
        bool keepsRows = false;
        if (continues && isSameOrder)
            keepsRows = model.grow(dataset, rows()->samples);
        else
            model.setSamples(dataset, dataset ? rows()->samples : std::vector<SampleRef>());
        if (!dataset)
            return;
        m_place.scrolled = isSameOrder || m_isPlaceGiven ? m_place.scrolled : 0;
        if (std::exchange(m_isPlaceGiven, false) || !keepsRows || size != m_bar->size->value())
            applyPlace();
    }
    Q_EMIT displayChanged();
}

void GalleryView::applyPlace() {
    const QScopedValueRollback following(m_isFollowing, true);
    const QSignalBlocker blocker(m_bar->size);
    m_bar->size->setValue(qRound(m_place.zoom * suitedSize()));
    m_grid->setThumbnailSize(m_bar->size->value());
    m_grid->setScrolled(m_place.scrolled);
}

void GalleryView::showSelection() {
    m_grid->viewport()->update();
    if (m_isFollowing || m_grid->samples().rowCount() == 0)
        return;
    {
        const QScopedValueRollback following(m_isFollowing, true);
        const QScrollBar& bar = *m_grid->verticalScrollBar();
        const int scrolled = bar.value();
        m_isSelectionScattered = !m_grid->selectSamples(session().selected());
        const std::optional<SampleRef>& current = session().current();
        const QModelIndex before = m_grid->currentIndex();
        // Only a sample that the user has gone to elsewhere is worth a scroll.
        if (current && before.isValid() && m_grid->samples().samples()[before.row()] != *current) {
            m_grid->reveal(*current);
        } else {
            m_grid->setCurrentSample(current.value_or(m_grid->samples().samples().front()));
            m_grid->verticalScrollBar()->setValue(scrolled);
        }
        if (bar.value() != scrolled)
            m_place.scrolled = m_grid->scrolled();
    }
    if (!session().isBusy())
        revealMarked();
}

void GalleryView::showChoice() {
    if (content())
        m_grid->samples().scales().setLimits(session().choice().limits);
    m_captions.follow(content());
}

void GalleryView::tellSelection(const QItemSelection& added, const QItemSelection&) {
    if (m_isFollowing || !content())
        return;
    std::vector<SampleRef> samples = m_grid->selectedSamples();
    const bool amends = m_isSelectionScattered &&
                        QApplication::keyboardModifiers().testFlag(Qt::ControlModifier) &&
                        added.size() == 1 && added.front().height() == 1;
    if (amends) {
        const std::vector<SampleRef> clicked = std::exchange(samples, {});
        std::ranges::set_symmetric_difference(session().selected(), clicked, std::back_inserter(samples));
    }
    m_isSelectionScattered = false;
    const QScopedValueRollback following(m_isFollowing, !amends);
    const QModelIndex current = m_grid->currentIndex();
    session().select(std::move(samples), current.isValid()
                                             ? std::optional(m_grid->samples().samples()[current.row()])
                                             : std::nullopt);
}

int GalleryView::suitedSize() const {
    if (content() && content()->pictureSide)
        return SampleGrid::sizeFor(*content()->pictureSide);
    // A prediction widens its tile, so the picture may as well be larger.
    return content() && content()->predictions ? SampleGrid::usualSize * 3 / 2 : SampleGrid::usualSize;
}

void GalleryView::goToTyped() {
    if (!content())
        return;
    const int64_t count = content()->table.count;
    bool isNumber = false;
    const int64_t typed = m_bar->goTo->text().remove(u',').toLongLong(&isNumber);
    if (!isNumber || typed < -count || typed >= count) {
        Q_EMIT readout(tr("The index must be from 0 to %1").arg(count - 1));
        return;
    }
    m_marked = typed < 0 ? typed + count : typed;
    m_selectsMarked = true;
    m_grid->setFocus();
    if (!rows()->isShown[*m_marked])
        session().showAll();
    if (!session().isBusy())
        revealMarked();
}

} // namespace tg::ui
