#include "ui/state/ruler.h"

#include "core/engine/slicer.h"
#include "core/render/named_axes.h"
#include "ui/state/axis_text.h"

#include <bit>

namespace tg::ui {
namespace {

/// They start at a round position, so that a small pan or zoom asks for the same ones again.
Range positionsToRead(int64_t count, const Range& inSight) {
    if (count <= RulerLoader::mostHeld)
        return Range::all(count);
    constexpr int64_t samples = 16'384;
    const auto half = static_cast<int64_t>(std::bit_ceil(
        static_cast<uint64_t>(std::clamp<int64_t>(inSight.count, samples / 2, int64_t{1} << 62))));
    const int64_t first = std::clamp<int64_t>(inSight.start, 0, count - 2) / half * half;
    const int64_t step = half / (samples / 2);
    return {first, step, std::min(samples, divideUp(count - first, step))};
}

Coordinates readCoordinates(const Axis& axis, const Range& range, const Range& positions, Job& job) {
    Coordinates read{positions, readBox(*axis.coordinates,
                                        {range.part(positions.start, positions.count, positions.step)}, job)};
    std::vector<long double> reals = realsIn(read.values);
    const auto isFinite = [](long double value) { return std::isfinite(value); };
    if (reals.size() > 1 && std::ranges::all_of(reals, isFinite) && reals.front() != reals.back() &&
        (std::ranges::is_sorted(reals) || std::ranges::is_sorted(reals, std::greater()))) {
        const long double spacing = (reals.back() - reals.front()) / (reals.size() - 1);
        read.areEven = true;
        for (size_t i = 0; i < reals.size() && read.areEven; ++i)
            read.areEven = std::abs(reals[i] - reals.front() - i * spacing) <= std::abs(spacing) / 100;
        read.ordered = std::move(reals);
    }
    // Numbers are much alike in length, so some of them will do.
    const int64_t step = read.values.dtype == DType::String ? 1 : (positions.count / 2048) | 1;
    for (int64_t i = positions.count - 1; i >= 0; i -= step) {
        if (const QString text = coordinateText(read.values, i, axis.unit); text.size() > read.longest.size())
            read.longest = text;
    }
    return read;
}

} // namespace

long double Coordinates::valueAt(double position) const {
    const double among =
        (position - 0.5 - static_cast<double>(positions.start)) / static_cast<double>(positions.step);
    const auto before = static_cast<size_t>(std::clamp(among, 0.0, static_cast<double>(ordered.size() - 2)));
    return ordered[before] + (among - static_cast<double>(before)) * (ordered[before + 1] - ordered[before]);
}

double Coordinates::positionOf(long double value) const {
    const bool rises = ordered.front() < ordered.back();
    const auto after = std::partition_point(ordered.begin() + 1, ordered.end() - 1, [&](long double each) {
        return rises ? each < value : each > value;
    });
    const long double gap = after[0] - after[-1];
    const long double among = (after - ordered.begin() - 1) + (gap != 0 ? (value - after[-1]) / gap : 0);
    return static_cast<double>(positions.start + among * positions.step + 0.5L);
}

QString Ruler::title() const {
    if (axis == noAxis)
        return {};
    const QString called = name.isEmpty() ? QObject::tr("axis %1").arg(axis) : name;
    if (!hasCoordinates)
        return called;
    if (showsIndices())
        return called +
               (problem ? QObject::tr(" (index: the coordinates cannot be read)") : QObject::tr(" (index)"));
    return nameWithUnit(longName.isEmpty() ? called : longName, unit);
}

QString Ruler::labelAt(int64_t position) const {
    if (showsIndices())
        return QString::number(range.at(position));
    if (!coordinates)
        return {};
    const Range& held = coordinates->positions;
    const int64_t among = (position - held.start) / held.step;
    const bool isHeld = among >= 0 && among < held.count && held.at(among) == position;
    return isHeld ? coordinateText(coordinates->values, among, unit) : QString();
}

QString Ruler::labelWithUnitAt(int64_t position) const {
    const QString label = labelAt(position);
    return showsIndices() || label.isEmpty() ? label : followedByUnit(label, unit);
}

QString Ruler::longestLabel() const {
    return shown() ? coordinates->longest : QString::number(std::max(range.start, range.at(range.count - 1)));
}

void RulerLoader::request(const ArrayPtr& array, int axis, const Range& range, const Range& inSight,
                          bool prefersIndices) {
    const Axis* meaning = array && range.count > 0 ? meaningOf(*array, axis) : nullptr;
    const ArrayPtr coordinates = meaning ? meaning->coordinates : nullptr;
    m_ruler.axis = axis;
    m_ruler.range = range;
    m_ruler.name = meaning ? axisName(*array, axis) : QString();
    m_ruler.longName = coordinates ? longNameOf(*coordinates) : QString();
    m_ruler.unit = coordinates ? meaning->unit : "";
    m_ruler.hasCoordinates = coordinates != nullptr;
    m_ruler.prefersIndices = prefersIndices;

    const Request wanted{coordinates, meaning ? meaning->rising : Axis::Rising::AsStored, range,
                         coordinates ? positionsToRead(range.count, inSight) : Range{}};
    const Request last = std::exchange(m_request, wanted);
    if (wanted == last)
        return;
    // The old ones stay while those of a reloaded file, or of another part, are on their way.
    if (!coordinates || !last.coordinates || coordinates->name != last.coordinates->name ||
        range != last.range)
        m_ruler.coordinates = nullptr;
    m_ruler.problem.reset();
    if (!coordinates || wanted.rising == Axis::Rising::AsStored) {
        m_ruler.runsUpward = runsUpward(wanted.rising, false, range);
        m_knowsWayUp = true;
    } else if (coordinates != last.coordinates || range != last.range || wanted.rising != last.rising) {
        m_knowsWayUp = false;
    }
    if (coordinates)
        read(*meaning);
    else
        m_job.cancel();
}

void RulerLoader::read(const Axis& axis) {
    const auto work = [axis, range = m_request.range, positions = m_request.positions](Job& job) {
        return std::pair(std::make_shared<const Coordinates>(readCoordinates(axis, range, positions, job)),
                         runsUpward(axis.rising, coordinatesFall(axis, job), range));
    };
    m_job.start({}, work, [this](const auto& outcome) {
        m_knowsWayUp = true;
        if (outcome) {
            std::tie(m_ruler.coordinates, m_ruler.runsUpward) = *outcome;
        } else if (outcome.error().kind() != ErrorKind::Changed || !m_ruler.coordinates) {
            m_ruler.coordinates = nullptr;
            m_ruler.runsUpward = false;
            m_ruler.problem = outcome.error();
        }
        m_arrived();
    });
}

} // namespace tg::ui
