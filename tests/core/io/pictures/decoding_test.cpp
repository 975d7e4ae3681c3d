#include "core/formats/open_source.h"
#include "core/io/bytes/byte_source.h"
#include "core/io/pictures/resize.h"
#include "core/render/thumbnail.h"
#include "tests/core/matchers.h"
#include "tests/support/files.h"

#include <zlib.h>

#include <cmath>

namespace tg::test {
namespace {

using testing::ElementsAre;
using testing::FloatNear;
using testing::Pointwise;

std::string pictureFile(const std::string& name) {
    return readFile(fixture(name.ends_with(".tif") ? "tiff/" + name : "picture/" + name));
}

std::string withBytes(std::string file, size_t at, std::initializer_list<int> bytes) {
    for (const int byte : bytes)
        file.at(at++) = static_cast<char>(byte);
    return file;
}

/// With the checksum to match.
std::string withPngSize(std::string png, uint32_t width, uint32_t height) {
    const auto put = [&](size_t at, uint32_t number) {
        for (int i = 0; i < 4; ++i)
            png[at + i] = static_cast<char>(number >> (24 - 8 * i));
    };
    put(16, width);
    put(20, height);
    put(29, crc32(0, reinterpret_cast<const Bytef*>(&png[12]), 17));
    return png;
}

Error decodingError(const std::string& file) {
    TestJob job;
    return errorOf([&] { decodeUpright(Bytes::from(file), job); });
}

Block floatPixels(Shape shape, std::initializer_list<float> values) {
    Block block = Block::allocate(DType::Float32, std::move(shape));
    std::ranges::copy(values, block.writable<float>().begin());
    return block;
}

std::vector<float> floatsIn(const Block& block) {
    return {block.values<float>().begin(), block.values<float>().end()};
}

TEST(PictureDecoding, ACutFileIsAnErrorOrLosesNoPixel) {
    TestJob job;
    for (const char* name : {"mode_l.jpeg", "progressive.jpeg", "restarts.jpeg", "grey2.png", "lossless.webp",
                             "mode_rgba.webp", "interlaced.gif", "mode_rgb.bmp", "rle8.bmp", "turned.tif"}) {
        const std::string file = pictureFile(name);
        const Block whole = decodePicture(Bytes::from(file), job);
        for (size_t length = 0; length < file.size(); ++length) {
            const Result<Block> cut =
                attempt([&] { return decodePicture(Bytes::from(file.substr(0, length)), job); });
            ASSERT_TRUE(!cut || cut->data.text() == whole.data.text()) << name << " cut at " << length;
        }
    }
}

TEST(PictureDecoding, ACutAnimationIsAnErrorOrLosesOnlyWholeFrames) {
    TestJob job;
    for (const char* name : {"moving.gif", "moving.png", "moving.webp"}) {
        const std::string file = pictureFile(name);
        const Block whole = decodeFrames(Bytes::from(file), job);
        for (size_t length = 0; length < file.size(); ++length) {
            const Result<Block> cut =
                attempt([&] { return decodeFrames(Bytes::from(file.substr(0, length)), job); });
            ASSERT_TRUE(!cut || whole.data.text().starts_with(cut->data.text()))
                << name << " cut at " << length;
        }
    }
}

TEST(PictureDecoding, AJpegThatEndsEarlyIsNotPaddedWithGrey) {
    const std::string file = pictureFile("restarts.jpeg");
    EXPECT_THAT(decodingError(file.substr(0, file.size() - 40) + "\xff\xd9"),
                isError(ErrorKind::Damaged, "premature"));
    EXPECT_THAT(decodingError(file.substr(0, file.size() - 40)), isError(ErrorKind::Truncated));
}

TEST(PictureDecoding, DamagedPixelsOfAPngFailTheirChecksum) {
    const std::string file = pictureFile("mode_la.png");
    EXPECT_THAT(decodingError(withBytes(file, file.size() - 60, {1, 2, 3})), isError(ErrorKind::Damaged));
}

TEST(PictureDecoding, AbsurdSizesAreNamed) {
    const std::string jpeg = pictureFile("restarts.jpeg"), bmp = pictureFile("mode_rgb.bmp");
    EXPECT_THAT(decodingError(withPngSize(pictureFile("grey2.png"), 2'000'000'000, 100'000)),
                isError(ErrorKind::OverLimit, "2000000000 by 100000 pixels are over the limit of 2 GiB"));
    EXPECT_THAT(decodingError(withBytes(jpeg, jpeg.find("\xff\xc0") + 5, {0xf0, 0, 0xf0, 0})),
                isError(ErrorKind::OverLimit, "61440 by 61440"));
    EXPECT_THAT(decodingError(withBytes(bmp, 18, {0, 0, 0, 0x40})), isError(ErrorKind::OverLimit));
    EXPECT_THAT(decodingError(withBytes(bmp, 18, {0, 0, 0, 0})), isError(ErrorKind::Damaged, "0 by 13"));
}

TEST(PictureDecoding, ASmallFileCannotClaimMuchMemory) {
    const std::string jpeg = pictureFile("progressive.jpeg");
    EXPECT_THAT(decodingError(withPngSize(pictureFile("grey2.png"), 40'000, 40'000)),
                isError(ErrorKind::Truncated, "cannot hold the stated 40000 by 40000"));
    EXPECT_THAT(decodingError(withBytes(jpeg, jpeg.find("\xff\xc2") + 5, {0x40, 0, 0x40, 0})),
                isError(ErrorKind::Truncated, "cannot hold"));
    for (const std::string& file : {withBytes(pictureFile("mode_l.gif"), 6, {0, 0x80, 0, 0x80}),
                                    withBytes(pictureFile("rle8.bmp"), 18, {0, 0x40, 0, 0, 0, 0x40}),
                                    withBytes(pictureFile("lossless.webp"), 21, {0xff, 0xff, 0xff, 0x1f})})
        EXPECT_THAT(decodingError(file), isError(ErrorKind::OverLimit, "times a picture's file"));
}

TEST(PictureDecoding, TheScansOfAJpegAreBounded) {
    // The first scan may be repeated, once it leaves no bits for later.
    std::string file = pictureFile("progressive.jpeg");
    const size_t first = file.find("\xff\xda"), end = file.find("\xff\xc4", first);
    file[first + 13] = 0;
    std::string many = file.substr(0, first);
    for (int i = 0; i < 200; ++i)
        many += file.substr(first, end - first);
    EXPECT_THAT(decodingError(many + "\xff\xd9"), isError(ErrorKind::OverLimit, "100 scans"));
}

TEST(PictureDecoding, TextIsNoPicture) {
    EXPECT_EQ(pictureFormatOf("BMI,height,weight\n22.5,180,73\n19.0,165,52\n"), "");
    EXPECT_EQ(pictureFormatOf("GIF89a,GIF87a\n1,2\n"), "");
    EXPECT_THAT(decodingError("plain text"), isError(ErrorKind::Unrecognised));
}

TEST(PictureDecoding, ListingReadsOnlyTheHeader) {
    struct Counted final : ByteSource {
        std::string head;
        mutable int64_t given = 0;

        int64_t size(Job&) const override { return GiB; }
        int64_t sizeBound() const override { return GiB; }
        int64_t readSome(int64_t offset, std::span<uint8_t> out, Job&) const override {
            std::ranges::fill(out, 0);
            head.copy(reinterpret_cast<char*>(out.data()), out.size(), std::min<size_t>(offset, head.size()));
            given += std::ssize(out);
            return std::ssize(out);
        }
    };
    TestJob job;
    for (const char* name : {"turn6.jpeg", "mode_la.png", "turn8.webp", "mode_rgb.bmp", "turned.tif"}) {
        Counted file;
        file.head = pictureFile(name);
        EXPECT_EQ(readPictureHeader(file, job).shape, readPictureHeader(Bytes::from(file.head)).shape)
            << name;
        EXPECT_LE(file.given, 256 * KiB) << name;
    }
}

TEST(PictureSource, ShowsThePictureBeforeItsIndices) {
    TestJob job;
    EXPECT_EQ(openSource(fixture("picture/rle8.bmp"), job)->firstUseful(job)->name, "picture");
    EXPECT_EQ(openSource(fixture("tiff/palette.tif"), job)->firstUseful(job)->name, "picture");
    EXPECT_EQ(openSource(fixture("picture/mode_rgb.bmp"), job)->firstUseful(job)->name, "data");
}

TEST(Thumbnails, AreUprightAndFitTheirRoom) {
    TestJob job;
    const Bytes file = Bytes::from(pictureFile("turn6.jpeg"));
    const Image whole = thumbnailOf(file, {100, 100}, job), small = thumbnailOf(file, {7, 100}, job);
    EXPECT_THAT((std::array{whole.width(), whole.height(), small.height()}), ElementsAre(13, 21, 7));
    const Block upright = decodeUpright(file, job);
    const uint8_t* last = &upright.values<uint8_t>().back() - 2;
    EXPECT_EQ(whole.pixel(12, 20), rgbOf(last[0], last[1], last[2]));
}

TEST(Thumbnails, StretchWideSamples) {
    TestJob job;
    const Image image = thumbnailOf(Bytes::from(pictureFile("mode_i16.png")), {100, 100}, job);
    const auto [darkest, lightest] = std::ranges::minmax(image.pixels());
    EXPECT_EQ(darkest, rgbOf(0, 0, 0));
    EXPECT_EQ(lightest, rgbOf(255, 255, 255));
}

/// They are large enough for the decoder of block means, which libjpeg's full picture checks.
TEST(Thumbnails, OfLargeJpegsAreTheMeansOfTheirBlocks) {
    TestJob job;
    for (const char* name : {"large_grey.jpeg", "large_restarts.jpeg", "large_progressive.jpeg"}) {
        const std::string file = pictureFile(name);
        const Block means = decodeUpright(Bytes::from(file), job, PictureSize{8, 8});
        ASSERT_EQ(Shape(means.shape.begin(), means.shape.end() - 1), (Shape{129, 131})) << name;
        const Block expected = areaAveraged(decodePicture(Bytes::from(file), job), {129, 131});
        const std::vector<float> actual(means.values<uint8_t>().begin(), means.values<uint8_t>().end());
        EXPECT_THAT(actual, Pointwise(FloatNear(4), floatsIn(expected))) << name;
        // A progressive one has its means at the start.
        const size_t inMeans = std::min(file.size() - 100, file.find("\xff\xda") + 1000);
        for (const std::string& part :
             {file.substr(0, file.size() - 100), file.substr(0, inMeans) + "\xff\xd9"}) {
            const Bytes cut = Bytes::from(part);
            EXPECT_TRUE(errorOf([&] { thumbnailOf(cut, {8, 8}, job); }).isDamage()) << name;
        }
    }
}

TEST(Resizing, IsPillowsBilinear) {
    // From Image.resize with BILINEAR, in the mode F.
    const Block row = floatPixels({1, 5}, {0, 10, 40, 20, 100});
    EXPECT_THAT(floatsIn(resized(row, {1, 2})), Pointwise(FloatNear(1e-4), {14.090909F, 49.545456F}));
    EXPECT_THAT(floatsIn(resized(floatPixels({2, 1, 1}, {0, 8}), {4, 1})), ElementsAre(0, 2, 6, 8));
    EXPECT_THAT(floatsIn(resized(floatPixels({1, 3}, {1, NAN, 3}), {1, 3})),
                ElementsAre(1, testing::IsNan(), 3));
}

TEST(Resizing, WhatIsTransparentTintsNothing) {
    const Block pair = floatPixels({1, 2, 4}, {255, 0, 0, 0, 0, 0, 200, 255});
    EXPECT_THAT(floatsIn(areaAveraged(pair, {1, 1})), ElementsAre(0, 0, 200, 127.5));
}

} // namespace
} // namespace tg::test
