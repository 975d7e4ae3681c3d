#pragma once

#include "core/array/array.h"

#include <array>
#include <bit>

namespace tg::nifti {

/// The first three rows of the matrix that takes (i, j, k, 1) to right, anterior and superior.
using Affine = std::array<std::array<double, 4>, 3>;

/// The fields of either version.
struct Header {
    int version = 1;
    std::endian order = std::endian::little;
    bool isPair = false;
    Shape shape;
    int datatype = 0;
    std::array<double, 8> pixdim{};
    int64_t dataOffset = 0;
    double slope = 0;
    double intercept = 0;
    double displayMin = 0;
    double displayMax = 0;
    double timeOffset = 0;
    int units = 0;
    int intent = 0;
    int qformCode = 0;
    int sformCode = 0;
    /// b, c and d, and then the offset.
    std::array<double, 6> quaternion{};
    Affine sform{};
    std::string description;
    std::string intentName;
    std::string auxiliaryFile;

    /// Up to where extensions may begin.
    int64_t bytes() const { return version == 1 ? 352 : 544; }
};

/// Also true of a header that is cut short.
bool beginsHeader(std::string_view head);
Header parseHeader(std::string_view head);

/// The sform, or else the qform. Nothing if the file has neither.
std::optional<Affine> affineOf(const Header& header);
/// One for each axis of the header's shape.
std::vector<Axis> axesOf(const Header& header);
/// Where each of i, j and k mostly points, as in "LAS".
std::string orientationOf(const Affine& affine);

} // namespace tg::nifti
