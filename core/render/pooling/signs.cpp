#include "core/render/pooling/signs.h"

#include <algorithm>

namespace tg {
namespace {

/// Evenly spread over [0, 1), in no pattern that an eye could take for the data's.
double thresholdOf(uint64_t bin) {
    bin *= 0x9e3779b97f4a7c15;
    bin = (bin ^ (bin >> 32)) * 0xd6e8feb86659fd93;
    return static_cast<double>(static_cast<int64_t>(bin >> 40)) / (1 << 24);
}

} // namespace

std::vector<double> withoutCancelling(const Plane& plane) {
    std::vector<double> shown = plane.values;
    for (size_t bin = 0; bin < plane.lows.size(); ++bin) {
        const double size = std::min(-plane.lows[bin], plane.highs[bin]) / 2;
        const double mean = shown[bin];
        const double lean = std::abs(mean) - size * (2 * thresholdOf(bin) - 1);
        // Half of the bins of noise go each way, so a branch would be mispredicted.
        const std::array choices{mean, std::copysign(size, lean) * std::copysign(1.0, mean)};
        // The sign of a mean that is only rounding would depend on the order of the sum.
        shown[bin] = choices[int{std::abs(mean) < size} & int{std::abs(mean) > size * 1e-6}];
    }
    return shown;
}

} // namespace tg
