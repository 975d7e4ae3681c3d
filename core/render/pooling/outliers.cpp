#include "core/render/pooling/outliers.h"

#include <algorithm>

namespace tg {
namespace {

/// Half of the distance, which cannot overflow.
double halfWay(double from, double to) {
    return to / 2 - from / 2;
}

/// How far a bin's extremes lie from its mean, halved.
struct Deviation {
    double near;
    double far;

    /// Nearly all of its cells are alike, and the rest are far from them.
    bool isLone() const { return near < far / 64; }
};

/// The bins of one channel of one plane.
class Layer {
public:
    Layer(Plane& plane, int64_t number)
        : m_width(plane.width()), m_count(m_width * plane.height()), m_first(number * m_count),
          m_values(&plane.values[m_first]), m_lows(&plane.lows[m_first]), m_highs(&plane.highs[m_first]) {}

    void bringOut(bool isPhotograph, std::vector<Tie>& ties) {
        survey(isPhotograph);
        const double margin = isPhotograph ? 0 : 0.25;
        std::vector<int64_t> outliers;
        for (int64_t bin = 0; bin < m_count; ++bin) {
            if (m_lows[bin] == m_highs[bin] || !std::isfinite(m_values[bin]))
                continue;
            const Deviation deviation = deviationOf(bin);
            if (deviation.far > m_fence || (m_areLoneFew && deviation.isLone())) [[unlikely]]
                outliers.push_back(bin);
            const double inset = halfWay(m_lows[bin], m_highs[bin]) * margin;
            m_values[bin] = std::min(std::max(m_values[bin], m_lows[bin] + inset), m_highs[bin] - inset);
        }
        // Each choice looks at its neighbours, so none is written until all are made.
        std::vector<double> chosen;
        chosen.reserve(outliers.size());
        for (const int64_t bin : outliers) {
            const std::optional<double> value = choose(bin, isPhotograph);
            chosen.push_back(value.value_or(m_values[bin]));
            if (!value)
                ties.push_back({m_first + bin, m_lows[bin], m_highs[bin]});
        }
        for (size_t i = 0; i < outliers.size(); ++i)
            m_values[outliers[i]] = chosen[i];
    }

private:
    Deviation deviationOf(int64_t bin) const {
        const double down = halfWay(m_lows[bin], m_values[bin]);
        const double up = halfWay(m_values[bin], m_highs[bin]);
        return {std::min(down, up), std::max(down, up)};
    }

    /// Finds how far the bins usually extend from their means, from a few thousand of them.
    void survey(bool isPhotograph) {
        const int64_t step = divideUp(m_count, 4096);
        std::vector<double> deviations;
        int64_t lone = 0;
        for (int64_t start = 0; start < m_count; start += step) {
            // At uneven steps, as even ones could keep to a few columns.
            const auto scattered =
                static_cast<int64_t>(static_cast<uint64_t>(start) * 0x9e3779b97f4a7c15 >> 40);
            const int64_t bin = std::min(start + scattered % step, m_count - 1);
            const Deviation deviation = std::isfinite(m_values[bin]) ? deviationOf(bin) : Deviation{NAN, NAN};
            if (!std::isnan(deviation.far))
                deviations.push_back(deviation.far);
            lone += deviation.isLone() ? 1 : 0;
        }
        const auto quantile = [&](double share) {
            const auto at =
                deviations.begin() + static_cast<int64_t>(share * static_cast<double>(deviations.size() - 1));
            std::ranges::nth_element(deviations, at);
            return *at;
        };
        if (deviations.empty())
            return;
        // For normal noise this lies near five deviations. The edges in a photograph are to stay below it.
        const double wide = quantile(isPhotograph ? 0.99 : 0.95);
        m_fence = std::max(0.0, wide + 2 * (wide - quantile(0.5)));
        m_areLoneFew = areFew(lone * step, m_count);
    }

    /// The extreme that lies further outside what the bin and its neighbours show.
    std::optional<double> choose(int64_t bin, bool isPhotograph) const {
        // At the border, the neighbour on the other side stands in.
        const auto stepFrom = [](int64_t at, int64_t step, int64_t count) -> int64_t {
            return count == 1 ? 0 : at + step < 0 || at + step == count ? -step : step;
        };
        const int64_t left = stepFrom(bin % m_width, -1, m_width);
        const int64_t right = stepFrom(bin % m_width, 1, m_width);
        const int64_t over = bin + stepFrom(bin / m_width, -1, m_count / m_width) * m_width;
        const int64_t under = bin + stepFrom(bin / m_width, 1, m_count / m_width) * m_width;
        std::array around{bin,         bin + left,   over,         bin + right,  under,
                          over + left, over + right, under + left, under + right};
        const double low = m_lows[bin];
        const double high = m_highs[bin];
        double below = INFINITY;
        double above = INFINITY;
        for (int64_t& other : around) {
            other = std::isfinite(m_values[other]) ? other : bin;
            below = std::min(below, halfWay(low, m_values[other]));
            above = std::min(above, halfWay(m_values[other], high));
        }
        const double span = halfWay(low, high);
        // Sums round, and in an order that threads decide.
        const auto further = [&](double down, double up) {
            return std::abs(up - down) > span * 1e-5 ? std::optional(up > down ? high : low) : std::nullopt;
        };
        if (std::max(below, above) > span / (isPhotograph ? 4 : 16))
            return further(below, above);
        if (isPhotograph)
            return m_values[bin];
        // Both extremes occur beside it. It may be part of a thin line that meets something.
        for (const size_t side : {1, 2}) {
            const auto [least, most] = std::minmax(m_values[around[side]], m_values[around[side + 2]]);
            if (halfWay(most, m_values[bin]) > span / 32)
                return high;
            if (halfWay(m_values[bin], least) > span / 32)
                return low;
        }
        // Or else it lies on an edge, and takes the side that it has more of.
        for (const int64_t other : around) {
            if (const auto nearer = further(halfWay(m_values[other], high), halfWay(low, m_values[other])))
                return nearer;
        }
        return std::nullopt;
    }

    int64_t m_width;
    int64_t m_count;
    int64_t m_first;
    double* m_values;
    const double* m_lows;
    const double* m_highs;
    double m_fence = 0;
    bool m_areLoneFew = false;
};

} // namespace

std::vector<Tie> bringOutOutliers(Plane& plane, bool isPhotograph) {
    std::vector<Tie> ties;
    for (int64_t layer = 0; layer < plane.channels && !plane.values.empty(); ++layer)
        Layer(plane, layer).bringOut(isPhotograph, ties);
    return ties;
}

} // namespace tg
