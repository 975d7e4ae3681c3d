#include "ui/views/montage/montage_loader.h"

#include "core/render/named_axes.h"
#include "core/render/sampling/picture_plan.h"
#include "ui/widgets/plot/plot_widget.h"
#include "ui/widgets/plot/shared_pass.h"
#include "ui/widgets/qimage.h"

namespace tg::ui {
namespace {

MontagePicture paint(const MontageRequest& request, const std::shared_ptr<const MontageTiles>& tiles,
                     Job& job) {
    MontagePicture picture{request, tiles};
    const ValueRange& all = tiles->stack.range;
    const ColourChoice colours = suited(request.colours, request.usualMap, picture.tally(), all);
    const DType dtype = request.array->dtype;
    const auto scaleOf = [&](const ValueRange& range) { return montageScale(colours, dtype, range, false); };
    const ValueRange spanned = shownRange(dtype, request.spec.plane, all);
    ColourChoice unclipped = colours;
    unclipped.clipsOutliers = false;
    const ColourScale shared = request.isShared
                                   ? withOverflow(scaleFor(colours, spanned, picture.tally().labels()), all)
                                   : montageScale(unclipped, dtype, all, false);
    const auto scaleOfTile = [&](int64_t number) {
        return request.isShared ? shared : scaleOf(tiles->rangeOf(number));
    };
    picture.scale = shared;
    picture.image = toQImage(paintTiles(*tiles, request.layout, scaleOfTile, job));
    picture.hasOutliers = spanned.hasOutliers();
    picture.outliers = clippedBins(tiles->stack, all, shared);
    if (!picture.outliers.empty())
        picture.nonFinite = nonFinitePixelsOf(picture.image, all);
    // The controls come to the same choice, which then needs no second painting.
    picture.request.colours = colours;
    return picture;
}

} // namespace

LabelTally MontagePicture::tally() const {
    LabelTally tally = tiles->stack.tally;
    if (!request.isShared)
        tally.ruleOut();
    return tally;
}

void MontageLoader::offerOn(QWidget& canvas) {
    m_offer.placeOn(canvas, ReadOffer::Extent::InSight, [this] { load(Step::Asked, nullptr); });
}

void MontageLoader::request(const MontageRequest& request) {
    if (std::exchange(m_request, request) == request)
        return;
    MontageRequest recoloured = m_picture ? m_picture->request : MontageRequest{};
    recoloured.colours = request.colours;
    recoloured.isShared = request.isShared;
    if (m_bytesOverLimit) // Another size of tile is not worth another read.
        recoloured.layout = request.layout;
    const CellRect cells = request.spec.plane.allCells();
    const bool isPooled =
        cells.rows > request.layout.tile.height || cells.columns > request.layout.tile.width;
    const bool isLarge =
        deservesPreview(elementCount(shapeOf(request.spec.part(request.positions).plane.box)));
    load(isPooled && isLarge ? Step::Preview : Step::Complete,
         recoloured == request ? m_picture->tiles : nullptr);
}

void MontageLoader::clear() {
    m_job.cancel();
    m_offer.withdraw();
    m_bytesOverLimit.reset();
    m_request = {};
    m_picture = nullptr;
}

bool MontageLoader::finish() {
    if (isCurrent() && !isFinal() && !m_job.isRunning())
        load(Step::Complete, nullptr);
    return isFinal() || m_job.isRunning();
}

void MontageLoader::load(Step step, const std::shared_ptr<const MontageTiles>& held) {
    const auto work = [request = m_request, step, held, heldBytes = m_bytesOverLimit](Job& job) {
        // Coordinates that cannot be read leave it as stored, and the axis controls say so.
        const Result<PlaneSpec> turned =
            attempt([&] { return upright(*request.array, request.spec.plane, job); });
        const MontageSpec spec{turned ? *turned : request.spec.plane, request.spec.tileAxis};
        const auto painted = [&](const std::shared_ptr<const MontageTiles>& tiles) {
            MontagePicture picture = paint(request, tiles, job);
            picture.rowsRunUpward = spec != request.spec;
            return std::make_shared<const MontagePicture>(std::move(picture));
        };
        const Resolution tile = request.layout.tile;
        if (held && heldBytes && held->stack.isComplete())
            return Reading{painted(std::make_shared<const MontageTiles>(
                               MontageTiles{held->positions, coarsened(held->stack, tile)})),
                           heldBytes};
        if (held)
            return Reading{painted(held), heldBytes};
        const PlaneSpec inSight = request.spec.part(request.positions).plane;
        const PicturePlan plan =
            planPicture(request.array, inSight, inSight.allCells(), tile, SampledRows::Some, job);
        const auto read = [&](Resolution most, bool isSample, const ValueObserver& observe) {
            return std::make_shared<const MontageTiles>(
                readTiles(*request.array, spec, request.positions, most, isSample, job, observe));
        };
        Reading reading{nullptr, plan.isOverLimit ? std::optional(plan.cost) : std::nullopt};
        if (plan.isOverLimit ? step == Step::Asked : step != Step::Preview || !plan.sample)
            reading.picture =
                painted(sharingPass(request.array, inSight.box, [&](const ValueObserver& observe) {
                    return read(tile, false, observe);
                }));
        else if (const std::optional<Resolution>& most = plan.sample)
            reading.picture = painted(
                read({std::min(most->width, tile.width), std::min(most->height, tile.height)}, true, {}));
        return reading;
    };
    m_offer.withdraw();
    m_job.start({Priority::OnScreen, isCurrent() ? QObject::tr("Refining") : QObject::tr("Reading")}, work,
                [this, step](const Result<Reading>& reading) {
                    if (!reading && reading.error().kind() == ErrorKind::Cancelled && step == Step::Asked)
                        return arrive(Reading{m_picture, m_bytesOverLimit});
                    arrive(reading);
                });
}

void MontageLoader::arrive(const Result<Reading>& reading) {
    if (!reading) {
        if (reading.error().kind() != ErrorKind::Cancelled || !isCurrent()) {
            m_request = {};
            m_failed(reading.error());
        }
        return;
    }
    m_picture = reading->picture;
    m_bytesOverLimit = reading->bytesOverLimit;
    if (m_picture)
        m_request = m_picture->request;
    if (m_bytesOverLimit && !(m_picture && m_picture->tiles->stack.isComplete()))
        m_offer.show(*m_bytesOverLimit, m_picture != nullptr);
    finish();
    m_arrived();
}

} // namespace tg::ui
