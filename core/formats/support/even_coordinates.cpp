#include "core/formats/support/even_coordinates.h"

#include "core/base/limits.h"
#include "core/engine/computed_layout.h"

#include <cmath>

namespace tg {

Axis evenlySpacedAxis(std::string name, int64_t length, double first, double step, std::string unit) {
    if (step == 0 || !std::isfinite(first + step * static_cast<double>(length)))
        return {std::move(name)};
    // Rounding far below the step makes three steps of 0.1 print as 0.3.
    const double scale = std::pow(10.0, 9 - std::floor(std::log10(std::abs(step))));
    const auto compute = [=](const Box& box, Job&) {
        Block values = Block::allocate(DType::Float64, shapeOf(box));
        for (int64_t position = 0; double& value : values.writable<double>()) {
            value = first + step * static_cast<double>(box[0].at(position++));
            if (std::abs(value * scale) < 1e15)
                value = std::round(value * scale) / scale + 0.0;
        }
        return values;
    };
    Array coordinates{.name = name, .dtype = DType::Float64, .shape = {length}};
    coordinates.layout = computedLayout({AxisCuts::every(64 * KiB, length)}, {{}, sizeof(double), compute});
    coordinates.unit = unit;
    coordinates.isAuxiliary = true;
    return {std::move(name), std::move(unit), std::make_shared<const Array>(std::move(coordinates))};
}

} // namespace tg
