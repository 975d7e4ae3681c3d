#include "core/samples/map/watched_map.h"

#include "core/work/job.h"

#include <chrono>
#include <cmath>

namespace tg {
namespace {

/// Around the medians, so that floats keep what lies in the last digits of large numbers such as times.
WatchedMap planeAsItIs(const Vectors& vectors, Job& job) {
    std::vector<double> values(2 * vectors.count());
    vectors.forEachRun(job, [&](const Vectors::Run& run) {
        // Halved, so that no difference overflows.
        for (int64_t i = 0; i < 2 * run.count; ++i)
            values[2 * run.first + i] = allFinite(run.at(i / 2)) ? run.values[i] / 2 : NAN;
    });
    std::array<double, 2> medians{};
    std::array<double, 2> spans{};
    for (size_t axis = 0; axis < 2; ++axis) {
        job.checkCancelled();
        std::vector<double> along;
        for (size_t i = axis; i < values.size(); i += 2) {
            if (!std::isnan(values[i]))
                along.push_back(values[i]);
        }
        if (along.empty())
            break;
        const auto [low, high] = std::ranges::minmax(along);
        spans[axis] = high - low;
        std::ranges::nth_element(along, along.begin() + std::ssize(along) / 2);
        medians[axis] = along[along.size() / 2];
    }
    const auto [shorter, longer] = std::ranges::minmax(spans);
    const bool isStretched = shorter > 0 && shorter < longer / 20;
    if (!isStretched)
        spans.fill(longer > 0 ? longer : 1);
    Block points = Block::allocate(DType::Float32, {vectors.count(), 2});
    const std::span<float> out = points.writable<float>();
    for (size_t i = 0; i < values.size(); ++i)
        out[i] = static_cast<float>((values[i] - medians[i % 2]) / spans[i % 2]);
    return {std::make_shared<const PointCloud>(points), isStretched};
}

/// Follows the steps of a layout with a lag, and passes on as many as the eye needs.
class StepSmoother {
public:
    explicit StepSmoother(const std::function<void(const WatchedMap&)>& onStep) : m_onStep(onStep) {}

    void take(const SampleMap& step) {
        if (step.isGlimpse)
            return m_onStep({.cloud = std::make_shared<const PointCloud>(step.points), .isGlimpse = true});
        constexpr double lag = 0.4;
        const double now = seconds();
        // Before the first epoch, the time went on finding neighbours.
        const double share = m_steps == 0 ? 1 : m_steps == 1 ? 0 : std::min((now - m_lastStep) / lag, 0.15);
        ++m_steps;
        m_lastStep = now;
        moveTowards(step.points.values<float>(), static_cast<float>(share));
        if (now < m_nextShown)
            return;
        Block points = Block::allocate(DType::Float32, step.points.shape);
        std::ranges::copy(m_points, points.writable<float>().begin());
        m_onStep({std::make_shared<const PointCloud>(points)});
        m_nextShown = now + std::max(0.04, 10 * (seconds() - now));
    }

private:
    static double seconds() {
        return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
    }

    /// Each step is brought to one size first, as the components and the layout have other units.
    void moveTowards(std::span<const float> target, float share) {
        double squares = 0;
        for (const double value : target)
            squares += std::isfinite(value) ? value * value : 0;
        const double factor = squares > 0 ? 1 / std::sqrt(squares) : 1;
        m_points.resize(target.size());
        for (size_t i = 0; i < target.size(); ++i)
            m_points[i] += share * (static_cast<float>(target[i] * factor) - m_points[i]);
    }

    const std::function<void(const WatchedMap&)>& m_onStep;
    std::vector<float> m_points;
    int64_t m_steps = 0;
    double m_lastStep = 0;
    double m_nextShown = 0;
};

} // namespace

WatchedMap watchedMapOf(const Vectors& vectors, std::optional<MapMethod> method, uint64_t seed, Job& job,
                        const std::function<void(const WatchedMap&)>& onStep) {
    if (!method && vectors.width() == 2)
        return planeAsItIs(vectors, job);
    StepSmoother smoother(onStep);
    const MapRequest request{method, seed, [&](const SampleMap& step) { smoother.take(step); }};
    return {std::make_shared<const PointCloud>(mapOf(vectors, request, job).points)};
}

} // namespace tg
