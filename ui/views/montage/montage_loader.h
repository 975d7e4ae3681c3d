#pragma once

#include "core/render/montage/montage.h"
#include "core/render/pooling/clipped_bins.h"
#include "ui/support/jobs.h"
#include "ui/widgets/plot/read_offer.h"

#include <QImage>

namespace tg::ui {

struct MontageRequest {
    ArrayPtr array;
    MontageSpec spec;
    MontageLayout layout;
    Range positions;
    ColourChoice colours;
    bool isShared = true; ///< One range serves all the tiles.
    ColourMap usualMap = ColourMap::Grey;
    bool operator==(const MontageRequest&) const = default;
};

/// Rows of tiles, ready for the screen.
struct MontagePicture {
    MontageRequest request;
    std::shared_ptr<const MontageTiles> tiles;
    ColourScale scale; ///< For the range of them all.
    QImage image;
    /// The last row of each tile is at its top, as for a map that is stored from the south.
    bool rowsRunUpward = false;
    bool hasOutliers = false;
    std::vector<ClippedBin> outliers; ///< To be ringed.
    QImage nonFinite;                 ///< What no ring may cover.

    /// That of the values, unless each tile has a range of its own, which labels lack.
    LabelTally tally() const;
};

/// Reads and paints tiles: if they hold many values, at once from a sample, and then from all, unless
/// those are more than the window reads unasked.
class MontageLoader {
public:
    MontageLoader(JobRunner& jobs, std::function<void()> arrived, std::function<void(const Error&)> failed)
        : m_job(jobs), m_arrived(std::move(arrived)), m_failed(std::move(failed)) {}

    /// Comes before any request.
    void offerOn(QWidget& canvas);
    /// Does nothing if that is what it has, or is getting.
    void request(const MontageRequest& request);
    void clear();
    /// As in PlaneLoader.
    bool finish();

    /// The last to arrive, which may be for an earlier request. Null if even a sample is over the limit.
    const std::shared_ptr<const MontagePicture>& picture() const { return m_picture; }
    bool isCurrent() const { return m_picture && m_picture->request == m_request; }
    bool isFinal() const {
        return isCurrent() && (m_picture->tiles->stack.isComplete() || m_offer.isShown());
    }
    bool isSampled() const { return isCurrent() && !m_picture->tiles->stack.isComplete(); }
    bool isWaiting() const { return m_job.isRunning() && !isCurrent(); }

private:
    /// `Asked` is `Complete` whatever it costs.
    enum class Step { Preview, Complete, Asked };

    struct Reading {
        std::shared_ptr<const MontagePicture> picture;
        /// Set if all the cells of these tiles are over the limit.
        std::optional<int64_t> bytesOverLimit;
    };

    void load(Step step, const std::shared_ptr<const MontageTiles>& held);
    void arrive(const Result<Reading>& reading);

    LatestJob m_job;
    std::function<void()> m_arrived;
    std::function<void(const Error&)> m_failed;
    MontageRequest m_request;
    std::shared_ptr<const MontagePicture> m_picture;
    std::optional<int64_t> m_bytesOverLimit; ///< Of the last to arrive.
    ReadOffer m_offer;
};

} // namespace tg::ui
