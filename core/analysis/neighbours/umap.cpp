#include "core/analysis/neighbours/umap.h"

#include "core/analysis/neighbours/nearest.h"
#include "core/array/axis_cuts.h"
#include "core/work/job.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace tg {
namespace {

/// Counting the point itself, as the paper does.
constexpr int64_t neighbourhood = 15;

/// How surely each of a point's links is one: 1 for the nearest, and together the logarithm of their number.
void weigh(std::span<NearestPoints::Link> links) {
    const auto apart = std::ranges::find_if(links, [](const auto& link) { return link.distance > 0; });
    const float nearest = apart != links.end() && std::isfinite(apart->distance) ? apart->distance : 0;
    const auto weightOf = [&](const NearestPoints::Link& link, float spread) {
        return link.distance <= nearest ? 1 : std::exp((nearest - link.distance) / spread);
    };
    float widest = 0;
    for (const NearestPoints::Link& link : links)
        widest = std::isfinite(link.distance) ? link.distance : widest;
    float low = widest * 1e-3F;
    float high = widest * 4;
    for (int step = 0; step < 14; ++step) {
        const float spread = std::sqrt(low) * std::sqrt(high);
        float total = 0;
        for (const NearestPoints::Link& link : links)
            total += weightOf(link, spread);
        (total > std::log2(static_cast<float>(neighbourhood)) ? high : low) = spread;
    }
    for (NearestPoints::Link& link : links)
        link.distance = weightOf(link, high);
}

/// Each edge is listed at both its ends.
struct FuzzyGraph {
    struct Edge {
        int32_t to = 0;
        /// In how many of 65,536 epochs it pulls.
        uint32_t rate = 0;
    };
    std::vector<int64_t> starts;
    std::vector<Edge> edges;
};

FuzzyGraph fuzzyGraphOf(const Matrix& points, Job& job) {
    NearestPoints nearest = nearestPoints(points, neighbourhood - 1, job);
    const AxisCuts runs = AxisCuts::every(1024, points.rows());
    job.forEach(runs.parts(), [&](int64_t run) {
        for (int64_t point = runs.begin(run); point < runs.end(run); ++point)
            weigh(std::span(nearest.links).subspan(point * nearest.each, nearest.each));
    });
    const auto forEachEdge = [&](const auto& visit) {
        for (int32_t from = 0; from < points.rows(); ++from) {
            for (const auto& [weight, to] : nearest.of(from)) {
                if (to == from)
                    continue;
                const auto back = std::ranges::find(nearest.of(to), from, &NearestPoints::Link::point);
                const bool isMutual = back != nearest.of(to).end();
                const float either = isMutual ? weight + back->distance - weight * back->distance : weight;
                const auto rate = static_cast<uint32_t>(std::min(either, 1.0F) * 65'536);
                visit(from, FuzzyGraph::Edge{to, rate});
                if (!isMutual)
                    visit(to, FuzzyGraph::Edge{from, rate});
            }
        }
    };
    FuzzyGraph graph{std::vector<int64_t>(points.rows() + 1)};
    forEachEdge([&](int32_t from, FuzzyGraph::Edge) { ++graph.starts[from]; });
    std::partial_sum(graph.starts.begin(), graph.starts.end(), graph.starts.begin());
    graph.edges.resize(graph.starts.back());
    forEachEdge([&](int32_t from, FuzzyGraph::Edge edge) { graph.edges[--graph.starts[from]] = edge; });
    return graph;
}

/// SplitMix64.
class Draws {
public:
    Draws(uint64_t seed, uint64_t stream) : m_state(seed) { m_state = next() ^ stream * 0xd1342543de82ef95; }

    uint64_t next() {
        uint64_t mixed = m_state += 0x9e3779b97f4a7c15;
        mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
        mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
        return mixed ^ mixed >> 31;
    }
    int64_t below(int64_t count) { return static_cast<int64_t>((next() >> 32) * count >> 32); }
    /// From -1 to 1.
    float signedUnit() { return static_cast<float>(next() >> 40) * 0x1p-23F - 1; }

private:
    uint64_t m_state;
};

/// The gradients of the paper's cross entropy, by the leading bits of a squared distance. A power for each
/// would take most of the time.
class Forces {
public:
    Forces() {
        // 1 / (1 + a d^2b) fits a least distance of 0.1.
        constexpr double a = 1.577;
        constexpr double b = 0.895;
        for (uint32_t key = 1; key < 0x7f800000 >> droppedBits; ++key) {
            const double square = std::bit_cast<float>(key << droppedBits | 1U << (droppedBits - 1));
            const double spread = 1 + a * std::pow(square, b);
            m_pulls[key] = static_cast<float>(-2 * a * b * std::pow(square, b - 1) / spread);
            m_pushes[key] = static_cast<float>(2 * b / ((0.001 + square) * spread));
        }
    }

    MapPoint pull(MapPoint point, MapPoint other) const { return along(point, other, m_pulls); }
    MapPoint push(MapPoint point, MapPoint other) const { return along(point, other, m_pushes); }

private:
    static constexpr int droppedBits = 19;
    using Lookup = std::array<float, (1U << (32 - droppedBits))>;

    static MapPoint along(MapPoint point, MapPoint other, const Lookup& factors) {
        const float x = point.x - other.x;
        const float y = point.y - other.y;
        const float factor = factors[std::bit_cast<uint32_t>(x * x + y * y) >> droppedBits];
        return {std::min(std::max(factor * x, -4.0F), 4.0F), std::min(std::max(factor * y, -4.0F), 4.0F)};
    }

    Lookup m_pulls{};
    Lookup m_pushes{};
};

/// Within ten units, with a little noise that parts copies.
std::vector<MapPoint> startOf(const Matrix& points, uint64_t seed) {
    double squares = 0;
    for (int64_t i = 0; i < points.rows(); ++i)
        squares += static_cast<double>(points.row(i)[0]) * points.row(i)[0];
    const double factor = squares > 0 ? 3 / std::sqrt(squares / static_cast<double>(points.rows())) : 0;
    Draws draws(seed, UINT64_MAX);
    const auto place = [&](float value) {
        return static_cast<float>(std::clamp(value * factor, -10.0, 10.0)) + draws.signedUnit() * 1e-2F;
    };
    std::vector<MapPoint> start(points.rows());
    for (int64_t i = 0; i < points.rows(); ++i)
        start[i] = {place(points.row(i)[0]), place(points.row(i)[1])};
    return start;
}

} // namespace

std::vector<MapPoint> umapLayout(const Matrix& points, uint64_t seed, Job& job,
                                 const std::function<void(std::span<const MapPoint>)>& onEpoch) {
    constexpr int pushesForPull = 5;
    static const Forces forces;
    const FuzzyGraph graph = fuzzyGraphOf(points, job);
    const uint32_t epochs = points.rows() <= 10'000 ? 500 : 200;
    const AxisCuts runs = AxisCuts::every(2048, points.rows());
    std::vector<MapPoint> before = startOf(points, seed);
    std::vector<MapPoint> after = before;
    for (uint32_t epoch = 0; epoch < epochs; ++epoch) {
        const float step = 1 - static_cast<float>(epoch) / static_cast<float>(epochs);
        job.forEach(runs.parts(), [&](int64_t run) {
            Draws draws(seed, uint64_t{epoch} << 32 | static_cast<uint64_t>(run));
            for (int64_t i = runs.begin(run); i < runs.end(run); ++i) {
                MapPoint point = before[i];
                for (int64_t edge = graph.starts[i]; edge < graph.starts[i + 1]; ++edge) {
                    const auto [to, rate] = graph.edges[edge];
                    if ((epoch + 1) * rate >> 16 == epoch * rate >> 16)
                        continue;
                    // In the paper an edge moves both its ends, so it pulls twice for each round of pushes.
                    const MapPoint pull = forces.pull(point, before[to]);
                    MapPoint move{2 * pull.x, 2 * pull.y};
                    for (int round = 0; round < pushesForPull; ++round) {
                        const int64_t other = draws.below(points.rows());
                        const MapPoint push = forces.push(point, other == i ? point : before[other]);
                        move = {move.x + push.x, move.y + push.y};
                    }
                    point = {point.x + step * move.x, point.y + step * move.y};
                }
                after[i] = point;
            }
        });
        std::swap(before, after);
        onEpoch(before);
    }
    return before;
}

} // namespace tg
