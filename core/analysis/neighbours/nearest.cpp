#include "core/analysis/neighbours/nearest.h"

#include "core/array/axis_cuts.h"
#include "core/work/job.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace tg {
namespace {

using Link = NearestPoints::Link;
using PointList = std::vector<int32_t>;

/// Copies of one point all fall into one cell. It is cut, so that the work stays linear.
constexpr int64_t largestCell = 2048;
constexpr int64_t probedCells = 8;

NearestPoints noneFound(int64_t points, int64_t each) {
    NearestPoints none{each};
    for (int32_t point = 0; point < points; ++point)
        none.links.insert(none.links.end(), each, {INFINITY, point});
    return none;
}

/// Points to be searched, laid out so that one product compares many others with them.
class Candidates {
public:
    Candidates(const Matrix& points, std::span<const int32_t> chosen)
        : m_chosen(chosen), m_columns(points.columns() + 1, std::ssize(chosen)) {
        for (size_t i = 0; i < chosen.size(); ++i) {
            const float* point = points.row(chosen[i]);
            for (int64_t axis = 0; axis < points.columns(); ++axis)
                m_columns.row(axis)[i] = -2 * point[axis];
            m_columns.row(points.columns())[i] =
                std::inner_product(point, point + points.columns(), point, 0.0F);
        }
    }

    /// Puts those that are nearer into the lists of `queries`. The distances there are squared, and lack the
    /// query's own squared length.
    void offer(const Matrix& points, std::span<const int32_t> queries, bool skipsItself,
               NearestPoints& found) const {
        constexpr size_t together = 64;
        for (size_t first = 0; first < queries.size(); first += together) {
            const std::span some = queries.subspan(first, std::min(together, queries.size() - first));
            Matrix rows(std::ssize(some), points.columns() + 1);
            for (int64_t i = 0; i < rows.rows(); ++i)
                *std::copy_n(points.row(some[i]), points.columns(), rows.row(i)) = 1;
            const Matrix distances = multiply(rows, m_columns);
            for (int64_t i = 0; i < rows.rows(); ++i)
                insert(distances.row(i), skipsItself ? some[i] : -1,
                       std::span(found.links).subspan(some[i] * found.each, found.each));
        }
    }

private:
    void insert(const float* distances, int32_t skipped, std::span<Link> nearest) const {
        float farthest = nearest.back().distance;
        for (size_t i = 0; i < m_chosen.size(); ++i) {
            if (distances[i] >= farthest || m_chosen[i] == skipped)
                continue;
            size_t place = nearest.size() - 1;
            for (; place > 0 && nearest[place - 1].distance > distances[i]; --place)
                nearest[place] = nearest[place - 1];
            nearest[place] = {distances[i], m_chosen[i]};
            farthest = nearest.back().distance;
        }
    }

    std::span<const int32_t> m_chosen;
    Matrix m_columns;
};

PointList numbersBelow(int64_t count) {
    PointList numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
}

NearestPoints nearestCentres(const Matrix& points, const Matrix& centres, int64_t each, Job& job) {
    const PointList all = numbersBelow(std::max(points.rows(), centres.rows()));
    const Candidates candidates(centres, std::span(all).first(centres.rows()));
    NearestPoints found = noneFound(points.rows(), each);
    const AxisCuts runs = AxisCuts::every(1024, points.rows());
    job.forEach(runs.parts(), [&](int64_t run) {
        candidates.offer(points, std::span(all).subspan(runs.begin(run), runs.end(run) - runs.begin(run)),
                         false, found);
    });
    return found;
}

/// Rows from all over the matrix, in steps of the golden ratio, which no period of the data shares.
Matrix spreadSample(const Matrix& points, int64_t count) {
    Matrix sample(count, points.columns());
    for (int64_t i = 0; i < count; ++i) {
        const double share = std::fmod(static_cast<double>(i) * std::numbers::phi, 1);
        std::copy_n(points.row(static_cast<int64_t>(share * static_cast<double>(points.rows()))),
                    points.columns(), sample.row(i));
    }
    return sample;
}

Matrix centresOf(const Matrix& points, Job& job) {
    const auto cells = static_cast<int64_t>(std::sqrt(points.rows()));
    const Matrix sample = spreadSample(points, 64 * cells);
    Matrix centres = spreadSample(points, cells);
    for (int round = 0; round < 6; ++round) {
        const NearestPoints homes = nearestCentres(sample, centres, 1, job);
        std::vector<float> members(cells);
        for (int64_t i = 0; i < sample.rows(); ++i) {
            float* centre = centres.row(homes.links[i].point);
            const float share = 1 / ++members[homes.links[i].point];
            for (int64_t axis = 0; axis < sample.columns(); ++axis)
                centre[axis] += (sample.row(i)[axis] - centre[axis]) * share;
        }
    }
    return centres;
}

/// The points for which each cell is the `rank`th nearest.
std::vector<PointList> pointsByCell(const NearestPoints& probes, int64_t rank, int64_t cells) {
    std::vector<PointList> lists(cells);
    for (int32_t point = 0; point < std::ssize(probes.links) / probes.each; ++point)
        lists[probes.of(point)[rank].point].push_back(point);
    return lists;
}

std::span<const int32_t> pieceOf(const PointList& list, int64_t piece, int64_t pieces) {
    const int64_t begin = std::ssize(list) * piece / pieces;
    return std::span(list).subspan(begin, std::ssize(list) * (piece + 1) / pieces - begin);
}

/// The product loses the digits that tell near copies apart, so the few that were found are measured anew.
void measure(const Matrix& points, NearestPoints& found, Job& job) {
    const AxisCuts runs = AxisCuts::every(1024, points.rows());
    job.forEach(runs.parts(), [&](int64_t run) {
        for (int64_t point = runs.begin(run); point < runs.end(run); ++point) {
            const std::span links = std::span(found.links).subspan(point * found.each, found.each);
            for (Link& link : links) {
                const float* own = points.row(point);
                if (link.point != point)
                    link.distance = std::sqrt(std::transform_reduce(
                        own, own + points.columns(), points.row(link.point), 0.0F, std::plus(),
                        [](float a, float b) { return (a - b) * (a - b); }));
            }
            std::ranges::sort(links, {},
                              [](const Link& link) { return std::pair(link.distance, link.point); });
        }
    });
}

} // namespace

NearestPoints nearestPoints(const Matrix& points, int64_t each, Job& job) {
    const Matrix centres = points.rows() > largestCell ? centresOf(points, job) : Matrix(1, points.columns());
    const NearestPoints probes = nearestCentres(points, centres, std::min(probedCells, centres.rows()), job);
    const std::vector<PointList> members = pointsByCell(probes, 0, centres.rows());
    NearestPoints found = noneFound(points.rows(), each);
    // In one round each point asks one cell, so no two threads write to one list.
    for (int64_t rank = 0; rank < probes.each; ++rank) {
        const std::vector<PointList> queries = pointsByCell(probes, rank, centres.rows());
        job.forEach(centres.rows(), [&](int64_t cell) {
            const int64_t pieces = divideUp(std::ssize(members[cell]), largestCell);
            for (int64_t piece = 0; piece < pieces; ++piece) {
                job.checkCancelled();
                Candidates(points, pieceOf(members[cell], piece, pieces))
                    .offer(points, pieceOf(queries[cell], piece, pieces), true, found);
            }
        });
    }
    measure(points, found, job);
    return found;
}

} // namespace tg
