#pragma once

#include "core/render/plane.h"
#include "ui/support/jobs.h"

namespace tg::ui {

/// Coordinates in memory: all those of a range or, if it is very long, some of them.
struct Coordinates {
    Range positions; ///< In the range.
    Block values;
    /// Only if they are numbers or times that keep rising, or keep falling.
    std::vector<long double> ordered;
    bool areEven = false;
    QString longest; ///< Of their texts.

    /// These two need `ordered`. A cell runs from its position to the next, and has its coordinate in the
    /// middle. Between middles they interpolate, and beyond the ends they go straight on.
    long double valueAt(double position) const;
    double positionOf(long double value) const;
};

/// What the positions along a range of one axis are called. It is a value, and never reads.
struct Ruler {
    int axis = noAxis;
    Range range = Range::only(0);
    QString name;     ///< Empty if the axis has none.
    QString longName; ///< Of the coordinates, if they have one.
    std::string unit;
    bool hasCoordinates = false;
    bool prefersIndices = false;
    /// Up and down a picture, its first position belongs at the bottom.
    bool runsUpward = false;
    /// Null while they are being read, and if there is a `problem`.
    std::shared_ptr<const Coordinates> coordinates;
    std::optional<Error> problem;

    bool showsIndices() const { return !hasCoordinates || prefersIndices || problem; }
    /// Those that are on show, or null.
    const Coordinates* shown() const { return showsIndices() ? nullptr : coordinates.get(); }
    /// "Depth (m)", "depth (index)" or "axis 1".
    QString title() const;
    /// The coordinate, or the index if those are shown. Empty if it has not been read.
    QString labelAt(int64_t position) const;
    QString labelWithUnitAt(int64_t position) const;
    /// The widest that `labelAt` gives, as far as is known.
    QString longestLabel() const;

    bool operator==(const Ruler&) const = default;
};

/// Keeps a Ruler for an axis that is on show, and reads its coordinates on a worker.
class RulerLoader {
public:
    /// An axis of up to so many positions is read whole, once. Of a longer one, it holds fewer.
    static constexpr int64_t mostHeld = 65'536;

    RulerLoader(JobRunner& jobs, std::function<void()> arrived)
        : m_job(jobs), m_arrived(std::move(arrived)) {}

    /// `ruler` has the names at once. Of `range`, the positions `inSight` are wanted. A null `array` clears
    /// it.
    void request(const ArrayPtr& array, int axis, const Range& range, const Range& inSight,
                 bool prefersIndices);
    void clear() { request(nullptr, noAxis, Range::only(0), {}, false); }

    const Ruler& ruler() const { return m_ruler; }
    bool isLoading() const { return m_job.isRunning(); }
    /// A picture that is drawn before this may be upside down.
    bool knowsWayUp() const { return m_knowsWayUp; }

private:
    struct Request {
        ArrayPtr coordinates;
        Axis::Rising rising = Axis::Rising::AsStored;
        Range range;
        Range positions;

        bool operator==(const Request&) const = default;
    };

    void read(const Axis& axis);

    LatestJob m_job;
    std::function<void()> m_arrived;
    Request m_request;
    Ruler m_ruler;
    bool m_knowsWayUp = true;
};

} // namespace tg::ui
