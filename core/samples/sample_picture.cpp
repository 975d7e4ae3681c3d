#include "core/samples/sample_picture.h"

#include "core/array/convert.h"
#include "core/engine/missing_values.h"
#include "core/render/mask.h"
#include "core/render/thumbnail.h"
#include "core/samples/samples.h"
#include "core/work/runtime.h"

#include <QSize>

#include <algorithm>

namespace tg {
namespace {

/// The value of a column at each index, as text. Neighbours are read together.
std::vector<std::string> columnTextsAt(const Array& column, std::span<const int64_t> indices, Job& job) {
    std::vector<std::string> texts;
    for (size_t first = 0, end = 0; first < indices.size(); first = end) {
        for (end = first + 1; end < indices.size() && indices[end] == indices[end - 1] + 1;)
            ++end;
        const Block run =
            readWithValidity(column, {{indices[first], 1, static_cast<int64_t>(end - first)}}, job);
        for (int64_t i = 0; i < run.count(); ++i)
            texts.push_back(run.isMissing(i) ? "" : run.textAt(i));
    }
    return texts;
}

bool hasColouredPixel(const Block& pixels) {
    const int64_t channels = pixels.shape.size() == 3 ? pixels.shape[2] : 1;
    const int64_t size = dtypeSize(pixels.dtype);
    for (int64_t at = 0; channels >= 3 && at < pixels.data.size(); at += channels * size) {
        const uint8_t* red = pixels.data.data() + at;
        if (!std::equal(red, red + 2 * size, red + size))
            return true;
    }
    return false;
}

} // namespace

std::vector<SampleFile> readSampleFiles(const Array& pictures, std::span<const int64_t> indices, Job& job) {
    const PictureFiles& stored = *pictures.pictures();
    const auto all = attempt([&] { return stored.read(indices, job); });
    // A picture does not need its path to be shown.
    const auto paths = attempt([&] {
        return stored.paths ? columnTextsAt(*stored.paths, indices, job) : std::vector<std::string>();
    });
    std::vector<SampleFile> files;
    for (size_t i = 0; i < indices.size(); ++i) {
        const auto isMissing = attempt([&] {
            return pictures.validity &&
                   readBox(*pictures.validity, {Range::only(indices[i])}, job).values<uint8_t>()[0] == 0;
        });
        const Result<Bytes> bytes = all ? all->at(i) : all.error();
        if (!bytes && bytes.error().kind() == ErrorKind::Changed)
            throw bytes.error();
        files.push_back({bytes, paths && i < paths->size() ? (*paths)[i] : "", isMissing && *isMissing});
    }
    return files;
}

std::optional<int64_t> typicalPictureSide(const Array& pictures, Job& job) {
    constexpr int64_t looked = 5;
    std::vector<int64_t> sides;
    const SampleList first = allSamples(std::min(looked, pictures.shape[0]));
    const auto files = attempt([&] { return pictures.pictures()->read(first, job); });
    for (size_t i = 0; files && i < files->size(); ++i) {
        const Result<Bytes>& file = (*files)[i];
        if (const auto header = file ? attempt([&] { return readPictureHeader(*file); }) : file.error())
            sides.push_back(std::max(header->size.height, header->size.width));
    }
    std::ranges::sort(sides);
    return sides.empty() ? std::nullopt : std::optional(sides[sides.size() / 2]);
}

MaskFile::MaskFile(const Bytes& file, Job& job) {
    const PictureHeader header = readPictureHeader(file);
    // The labels of a palette are its indices, and not their colours.
    const bool hasColours = header.shape.size() == 3 && header.shape[2] >= 3;
    m_values = hasColours ? decodeUpright(file, job) : decodePicture(file, job);
    m_isInColour = hasColouredPixel(m_values);
    m_size = {m_values.shape[0], m_values.shape[1]};
    m_rowStride = m_size.width;
    turn(hasColours ? 1 : header.orientation);
}

void MaskFile::turn(int orientation) {
    if (orientation > 4) {
        std::swap(m_size.height, m_size.width);
        std::swap(m_rowStride, m_columnStride);
    }
    if (orientation % 4 == 2 || orientation % 4 == 3) {
        m_origin += (m_size.width - 1) * m_columnStride;
        m_columnStride = -m_columnStride;
    }
    if (orientation % 4 == 3 || orientation % 4 == 0) {
        m_origin += (m_size.height - 1) * m_rowStride;
        m_rowStride = -m_rowStride;
    }
}

void MaskFile::turnLike(const PictureHeader& picture) {
    if (m_size != picture.uprightSize() && m_size == picture.size)
        turn(picture.orientation);
}

int64_t MaskFile::labelAt(int64_t row, int64_t column) const {
    const int64_t channels = m_values.shape.size() == 3 ? m_values.shape[2] : 1;
    const int64_t at = (m_origin + row * m_rowStride + column * m_columnStride) * channels;
    if (m_values.dtype == DType::UInt8 && !m_isInColour)
        return m_values.data.data()[at];
    std::array<double, 3> values{};
    toDoubles(m_values.dtype, m_values.data.data() + at * dtypeSize(m_values.dtype),
              std::span(values).first(m_isInColour ? 3 : 1));
    const auto whole = [](double value) { return std::abs(value) < 0x1p62 ? std::llround(value) : 0; };
    const int shift = m_values.dtype == DType::UInt16 ? 8 : 0;
    return m_isInColour
               ? rgbOf(whole(values[0]) >> shift, whole(values[1]) >> shift, whole(values[2]) >> shift, 0)
               : whole(values[0]);
}

std::string MaskFile::textAt(int64_t row, int64_t column) const {
    const int64_t channels = m_values.shape.size() == 3 ? m_values.shape[2] : 1;
    const int64_t at = (m_origin + row * m_rowStride + column * m_columnStride) * channels;
    return m_isInColour ? fmt::format("{}, {}, {}", m_values.textAt(at), m_values.textAt(at + 1),
                                      m_values.textAt(at + 2))
                        : m_values.textAt(at);
}

Image MaskFile::paint(PictureSize size, Rgb background) const {
    Image image(size.width, size.height, alphaOf(background) < 255);
    for (int64_t y = 0; y < size.height; ++y) {
        const int64_t top = y * m_size.height / size.height;
        const int64_t bottom = (y + 1) * m_size.height / size.height;
        for (int64_t x = 0; x < size.width; ++x) {
            const int64_t left = x * m_size.width / size.width;
            const int64_t right = (x + 1) * m_size.width / size.width;
            int64_t label = labelAt((top + bottom) / 2, (left + right) / 2);
            for (int64_t row = top; label == 0 && row < bottom; ++row) {
                for (int64_t column = left; label == 0 && column < right; ++column)
                    label = labelAt(row, column);
            }
            image.pixel(x, y) = label == 0     ? background
                                : m_isInColour ? static_cast<Rgb>(label) | rgbOf(0, 0, 0)
                                               : maskColour(label);
        }
    }
    return image;
}

Image paintSampleFile(const Bytes& file, const PictureHeader& header, bool isMask, PictureSize room,
                      Job& job) {
    // A JPEG is decoded at an eighth of its size.
    const bool isShrunk = !isMask && pictureFormatOf(file.text()) == "jpeg";
    const int64_t bytes = elementCount(header.shape) / (isShrunk ? 16 : 1) * dtypeSize(header.dtype);
    std::optional<Image> image;
    job.runtime().cache().withMemory(std::min(bytes, limits::pictureBytes), job, [&] {
        if (!isMask) {
            image = thumbnailOf(file, room, job);
            return;
        }
        const MaskFile mask(file, job);
        QSize size(static_cast<int>(mask.size().width), static_cast<int>(mask.size().height));
        if (size.width() > room.width || size.height() > room.height)
            size =
                size.scaled(static_cast<int>(room.width), static_cast<int>(room.height), Qt::KeepAspectRatio)
                    .expandedTo({1, 1});
        image = mask.paint({size.height(), size.width()}, rgbOf(0, 0, 0));
    });
    return std::move(image.value());
}

} // namespace tg
