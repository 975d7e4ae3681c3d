#pragma once

#include "core/array/array.h"
#include "core/io/pictures/encoded_picture.h"
#include "core/render/image.h"

// Samples that are encoded pictures, made ready to be shown.
namespace tg {

/// One item of an array of pictures, not yet decoded.
struct SampleFile {
    Result<Bytes> bytes;
    /// Empty if the array has no paths.
    std::string path;
    /// The array has no picture there, which is no fault.
    bool isMissing = false;
};

/// What cannot be read spoils only its own file, unless the source has changed.
std::vector<SampleFile> readSampleFiles(const Array& pictures, std::span<const int64_t> indices, Job& job);

/// The longer side of a typical one among the first pictures. Nothing if none of those can be read.
std::optional<int64_t> typicalPictureSide(const Array& pictures, Job& job);

/// A picture whose values are the classes of another's pixels, upright.
class MaskFile {
public:
    MaskFile(const Bytes& file, Job& job);

    PictureSize size() const { return m_size; }
    /// A mask that lacks the orientation of its picture is turned as that is, if only then they are of one
    /// size.
    void turnLike(const PictureHeader& picture);
    /// A number, or "255, 0, 0" in a mask that tells its classes by colour.
    std::string textAt(int64_t row, int64_t column) const;
    /// With a pixel for each of `size`, which is no larger than its own. Labels are never mixed: a pixel
    /// takes the one in its middle or, if that is 0, any other beneath it. 0 has the colour `background`.
    Image paint(PictureSize size, Rgb background) const;

private:
    void turn(int orientation);
    int64_t labelAt(int64_t row, int64_t column) const;

    Block m_values;
    bool m_isInColour = false;
    PictureSize m_size;
    /// In pixels of `m_values`.
    int64_t m_origin = 0;
    int64_t m_rowStride = 0;
    int64_t m_columnStride = 1;
};

/// As `thumbnailOf`, within the memory budget. A mask has a colour for each label.
Image paintSampleFile(const Bytes& file, const PictureHeader& header, bool isMask, PictureSize room,
                      Job& job);

} // namespace tg
