#include "core/formats/nifti/nifti_header.h"
#include "core/formats/support/even_coordinates.h"

#include <algorithm>
#include <cmath>

namespace tg::nifti {
namespace {

Affine qformOf(const Header& header) {
    auto [b, c, d, x, y, z] = header.quaternion;
    // Near a half turn, rounding leaves a remainder whose root would pass for a tilt.
    const double squares = b * b + c * c + d * d;
    const double a = 1 - squares < (header.version == 1 ? 4e-7 : 1e-15) ? 0 : std::sqrt(1 - squares);
    const double norm = a * a + squares;
    Affine affine{{{a * a + b * b - c * c - d * d, 2 * (b * c - a * d), 2 * (b * d + a * c), x},
                   {2 * (b * c + a * d), a * a + c * c - b * b - d * d, 2 * (c * d - a * b), y},
                   {2 * (b * d - a * c), 2 * (c * d + a * b), a * a + d * d - b * b - c * c, z}}};
    for (size_t axis = 0; axis < 3; ++axis) {
        const double size = header.pixdim[axis + 1] == 0 ? 1 : std::abs(header.pixdim[axis + 1]);
        for (auto& row : affine)
            row[axis] *= (axis == 2 && header.pixdim[0] < 0 ? -size : size) / norm;
    }
    return affine;
}

/// The direction in space along which an axis of the array mostly runs.
size_t nearestDirection(const Affine& affine, size_t axis) {
    const auto part = [&](const auto& row) { return std::abs(row[axis]); };
    return std::ranges::max_element(affine, {}, part) - affine.begin();
}

/// Whether the place along `direction` follows from the index along `axis` alone, and no other place does.
bool isAligned(const Affine& affine, size_t axis, size_t direction) {
    const double slight = 1e-6 * std::abs(affine[direction][axis]);
    for (size_t other = 0; other < 3; ++other) {
        if ((other != axis && !(std::abs(affine[direction][other]) < slight)) ||
            (other != direction && !(std::abs(affine[other][axis]) < slight)))
            return false;
    }
    return true;
}

Axis spatialAxis(const Header& header, const std::optional<Affine>& affine, size_t axis) {
    constexpr std::array units{"", "m", "mm", "µm", "", "", "", ""};
    double first = 0;
    double step = std::abs(header.pixdim[axis + 1]);
    bool isReversed = false;
    std::string title;
    if (affine) {
        const size_t direction = nearestDirection(*affine, axis);
        const auto& row = (*affine)[direction];
        // All or none, since places in the scanner beside mere distances would pass for one point.
        const auto runsStraight = [&](size_t each) {
            return isAligned(*affine, each, nearestDirection(*affine, each));
        };
        const bool isPlaced = runsStraight(0) && runsStraight(1) && runsStraight(2);
        if (isPlaced)
            std::tie(first, step) = std::pair(row[3], row[axis]);
        isReversed = !isPlaced && row[axis] < 0;
        constexpr std::array ahead{"subject's right", "anterior", "superior"};
        constexpr std::array behind{"subject's left", "posterior", "inferior"};
        title = fmt::format("{}{}, + is {}", "ijk"[axis], isPlaced ? "" : " offset",
                            (isReversed ? behind : ahead)[direction]);
    }
    Axis result = evenlySpacedAxis({"ijk"[axis]}, header.shape[axis], first, step, units[header.units & 7]);
    result.rising = isReversed ? Axis::Rising::Downward : Axis::Rising::Upward;
    if (result.coordinates && !title.empty()) {
        Array titled = *result.coordinates;
        titled.attributes.emplace_back("long_name", title);
        result.coordinates = std::make_shared<const Array>(std::move(titled));
    }
    return result;
}

Axis timeAxis(const Header& header) {
    constexpr std::array units{"", "s", "ms", "µs", "Hz", "ppm", "rad/s", ""};
    const std::string unit = units[header.units >> 3 & 7];
    // Writers leave a step of 1 where the axis is no time at all.
    if (header.pixdim[4] <= 0 || (unit.empty() && header.pixdim[4] == 1))
        return {"t"};
    return evenlySpacedAxis("t", header.shape[3], header.timeOffset, header.pixdim[4], unit);
}

} // namespace

std::optional<Affine> affineOf(const Header& header) {
    if (header.sformCode > 0)
        return header.sform;
    return header.qformCode > 0 ? std::optional(qformOf(header)) : std::nullopt;
}

std::vector<Axis> axesOf(const Header& header) {
    const std::optional<Affine> affine = affineOf(header);
    std::vector<Axis> axes;
    for (size_t axis = 0; axis < header.shape.size(); ++axis) {
        if (axis <= 3)
            axes.push_back(axis < 3 ? spatialAxis(header, affine, axis) : timeAxis(header));
        else
            axes.push_back({std::string(1, "uvw"[axis - 4])});
    }
    return axes;
}

std::string orientationOf(const Affine& affine) {
    std::string letters;
    for (size_t axis = 0; axis < 3; ++axis) {
        const size_t direction = nearestDirection(affine, axis);
        const double step = affine[direction][axis];
        letters += (step > 0 ? "RAS" : step < 0 ? "LPI" : "???")[direction];
    }
    return letters;
}

} // namespace tg::nifti
