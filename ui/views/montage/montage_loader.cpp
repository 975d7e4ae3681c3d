#include "ui/views/montage/montage_loader.h"

#include "core/render/named_axes.h"
#include "core/render/pooling/stack.h"
#include "ui/widgets/qimage.h"

namespace tg::ui {
namespace {

MontagePicture paint(const MontageRequest& request, const std::shared_ptr<const MontageTiles>& tiles,
                     Job& job) {
    MontagePicture picture{request, tiles};
    const ColourChoice colours = suited(request.colours, ColourMap::Grey, picture.tally());
    const DType dtype = request.array->dtype;
    const auto scaleOf = [&](const ValueRange& range) { return montageScale(colours, dtype, range, false); };
    const ColourScale shared =
        request.isShared ? scaleFor(colours, shownRange(dtype, request.spec.plane, tiles->stack.range),
                                    picture.tally().labels())
                         : scaleOf(tiles->stack.range);
    const auto scaleOfTile = [&](int64_t number) {
        return request.isShared ? shared : scaleOf(tiles->rangeOf(number));
    };
    picture.scale = shared;
    picture.image = toQImage(paintTiles(*tiles, request.layout, scaleOfTile, job));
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

void MontageLoader::request(const MontageRequest& request) {
    if (std::exchange(m_request, request) == request)
        return;
    MontageRequest recoloured = m_picture ? m_picture->request : MontageRequest{};
    recoloured.colours = request.colours;
    recoloured.isShared = request.isShared;
    const CellRect cells = request.spec.plane.allCells();
    const bool isPooled =
        cells.rows > request.layout.tile.height || cells.columns > request.layout.tile.width;
    load(isPooled && deservesPreview(elementCount(shapeOf(request.spec.part(request.positions).plane.box))),
         recoloured == request ? m_picture->tiles : nullptr);
}

void MontageLoader::clear() {
    m_job.cancel();
    m_request = {};
    m_picture = nullptr;
}

bool MontageLoader::finish() {
    if (isCurrent() && !isFinal() && !m_job.isRunning())
        load(false, nullptr);
    return isFinal() || m_job.isRunning();
}

void MontageLoader::load(bool isPreview, const std::shared_ptr<const MontageTiles>& held) {
    const auto work = [request = m_request, isPreview, held](Job& job) {
        // Coordinates that cannot be read leave it as stored, and the axis controls say so.
        const Result<PlaneSpec> turned =
            attempt([&] { return upright(*request.array, request.spec.plane, job); });
        const MontageSpec spec{turned ? *turned : request.spec.plane, request.spec.tileAxis};
        const auto tiles =
            held ? held
                 : std::make_shared<const MontageTiles>(readTiles(*request.array, spec, request.positions,
                                                                  request.layout.tile, isPreview, job));
        MontagePicture picture = paint(request, tiles, job);
        picture.rowsRunUpward = spec != request.spec;
        return std::make_shared<const MontagePicture>(std::move(picture));
    };
    m_job.start({Priority::OnScreen, isCurrent() ? QObject::tr("Refining") : QObject::tr("Reading")}, work,
                [this](Result<std::shared_ptr<const MontagePicture>> picture) {
                    if (picture) {
                        m_picture = *picture;
                        m_request = m_picture->request;
                        finish();
                        m_arrived();
                    } else if (picture.error().kind() != ErrorKind::Cancelled || !isCurrent()) {
                        m_request = {};
                        m_failed(picture.error());
                    }
                });
}

} // namespace tg::ui
