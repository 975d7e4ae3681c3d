#include "core/text/json_text.h"
#include "core/text/text.h"
#include "tests/core/matchers.h"

#include <cmath>

namespace tg::test {
namespace {

using enum ErrorKind;

std::string indicesOf(const std::string& text, int64_t length) {
    const Range range = parseSlice(text, {length}).box[0];
    std::string digits;
    for (int64_t i = 0; i < range.count; ++i)
        digits += std::to_string(range.at(i));
    return digits;
}

TEST(SliceText, SelectsWhatNumPyDoesFromArangeOfTen) {
    const TextPairs cases{{"", "0123456789"},
                          {"[ : ]", "0123456789"},
                          {"-1", "9"},
                          {"−2", "8"},
                          {"+3,", "3"},
                          {"::-1", "9876543210"},
                          {"::-3", "9630"},
                          {"2:-2:2", "246"},
                          {"-100:100:4", "048"},
                          {"100:-100:-4", "951"},
                          {"7:2", ""},
                          {"2:7:-1", ""},
                          {"10:", ""},
                          {"-11::-1", ""},
                          {":-1:-1", ""},
                          {":0:-1", "987654321"},
                          {"3:-11:-1", "3210"},
                          {"None:None:-5", "94"},
                          {"(1:1_0:4)", "159"},
                          {"::99999999999999999999999", "0"},
                          {"::-99999999999999999999999", "9"},
                          {"-99999999999999999999999:2", "01"}};
    for (const auto& [text, digits] : cases)
        EXPECT_EQ(indicesOf(text, 10), digits) << text;
}

TEST(SliceText, GivesNumPysShapes) {
    const TextPairs cases{{"1", "(3, 4)"},
                          {"..., 0", "(2, 3)"},
                          {"0, ..., 0", "(3,)"},
                          {"0, 0, ..., 0", "()"},
                          {"None", "(1, 2, 3, 4)"},
                          {"..., None", "(2, 3, 4, 1)"},
                          {":, None, 0, None", "(2, 1, 1, 4)"},
                          {"1:1, ::2", "(0, 2, 4)"}};
    for (const auto& [text, shape] : cases)
        EXPECT_EQ(formatShape(parseSlice(text, {2, 3, 4}).shape()), shape) << text;
}

TEST(SliceText, SaysWhatIsWrong) {
    const TextPairs cases{{"2", "index 2 is out of range for axis 0, which has length 2"},
                          {":, -4", "axis 1"},
                          {"0, 0, 0", "too many indices"},
                          {"::0", "cannot be zero"},
                          {"1:2:3:4", "too many colons"},
                          {"..., ...", "only one ellipsis"},
                          {"1.5", "'1.5' is not a whole number"},
                          {"1 1", "not a whole number"},
                          {"0,,1", "missing before a comma"},
                          {"[0", "no partner"},
                          {"[[0, 1]]", "lists of indices"}};
    for (const auto& [text, words] : cases)
        EXPECT_THAT(errorOf([text = text] { parseSlice(text, {2, 3}); }), isError(Usage, words)) << text;
}

TEST(SliceText, ReadsBackWhatItFormats) {
    Random random(1);
    for (int round = 0; round < 3000; ++round) {
        Shape shape(random.below(5));
        std::ranges::generate(shape, [&] { return random.below(9); });
        const RandomSlice drawn = randomSlice(shape, random);
        const Slice slice = parseSlice(drawn.text, shape);
        ASSERT_EQ(slice.shape(), drawn.shape) << drawn.text;
        const std::string text = formatSlice(slice, shape);
        ASSERT_EQ(parseSlice(text, shape), slice) << drawn.text << " became " << text;
    }
    EXPECT_EQ(formatSlice(parseSlice("-1, 9:-11:-1, 0:10:3", {4, 10, 10}), {4, 10, 10}), "3, ::-1, ::3");
}

TEST(Shapes, AreRefusedBeyondTheLimits) {
    EXPECT_NO_THROW(validateShape(Shape(64, 1), 8));
    EXPECT_THAT(errorOf([] { validateShape(Shape(65, 1), 8); }), isError(OverLimit, "limit of 64"));
    EXPECT_THAT(errorOf([] { validateShape({0, 1LL << 31, 1LL << 30}, 4); }), isError(OverLimit, "2^63"));
    EXPECT_THAT(errorOf([] { validateShape({2, -1}, 1); }), isError(Damaged, "negative"));
}

template <typename T> std::string textOf(DType dtype, T value) {
    return blockOf<T>(dtype, {}, {value}).textAt(0);
}

TEST(ValueText, IsExact) {
    EXPECT_EQ(textOf(DType::Int64, INT64_MIN + 1), "-9223372036854775807");
    EXPECT_EQ(textOf(DType::UInt64, UINT64_MAX), "18446744073709551615");
    EXPECT_EQ(textOf<int8_t>(DType::Int8, 65), "65");
    EXPECT_EQ(textOf<uint8_t>(DType::Bool, 1), "True");
    EXPECT_EQ(textOf(DType::Float32, 0.1F), "0.1");
    EXPECT_EQ(textOf(DType::Float64, 0.1 + 0.2), "0.30000000000000004");
    EXPECT_EQ(textOf(DType::Float64, -0.0), "-0.0");
    EXPECT_EQ(textOf(DType::Float64, 1e20), "1e+20");
    EXPECT_EQ(textOf(DType::Float32, -NAN), "nan");
    EXPECT_EQ(textOf(DType::Float16, Float16{0xfc00}), "-inf");
    EXPECT_EQ(textOf(DType::BFloat16, BFloat16{0x3fc0}), "1.5");
    EXPECT_EQ(textOf(DType::Complex64, std::complex(1.0F, -2.5F)), "1.0-2.5j");
}

TEST(FileText, StaysText) {
    EXPECT_EQ(printable("größe\x1b[2J\n"), "größe\\x1b[2J\\n");
    EXPECT_EQ(printable(std::string{'\xe2', '\x80', '\xae'}), "\\u202e");
    EXPECT_EQ(printable("caf\xe9"), "caf\\xe9");
    EXPECT_EQ(jsonString("\"\\\n🙂"), R"("\"\\\u000a\ud83d\ude42")");
    EXPECT_EQ(jsonNumber(INFINITY), "null");
}

TEST(Sizes, AreReadAndPrinted) {
    EXPECT_EQ(parseByteSize("256MiB"), 256 * MiB);
    EXPECT_EQ(parseByteSize("1.5 GB"), 1536 * MiB);
    EXPECT_EQ(parseByteSize("4096"), 4096);
    EXPECT_THAT(errorOf([] { parseByteSize("-1M"); }), isError(Usage, "not a size"));
    EXPECT_THAT(errorOf([] { parseByteSize("99999999T"); }), isError(Usage, "too large"));
    EXPECT_EQ(formatBytes(47'040'000), "44.9 MiB");
    EXPECT_EQ(formatCount(-123'456), "-123,456");
}

TEST(Errors, KeepTheirPlacesApartFromTheirCause) {
    const Error error = Error(ErrorKind::Damaged, "a: b").within("a").within("file").within("file");
    EXPECT_EQ(error.message(), "file: a: a: b");
    EXPECT_EQ(error.cause(), "a: b");
    EXPECT_THAT(error.places(), testing::ElementsAre("file", "a"));
    EXPECT_THAT(error.withKind(ErrorKind::Io), isError(ErrorKind::Io, "file: a: a: b"));
    EXPECT_EQ(error.withArray("w").within("folder").array(), "w");
}

TEST(Errors, AnAttemptHidesNoInterruption) {
    EXPECT_THAT(attempt([] { fail(ErrorKind::Damaged, "bad"); }).error(), isError(ErrorKind::Damaged, "bad"));
    const auto kindAfter = [](const std::function<void()>& work) {
        return capture([&] { attempt(work); }).error().kind();
    };
    EXPECT_EQ(kindAfter([] { fail(ErrorKind::Cancelled, "cancelled"); }), ErrorKind::Cancelled);
    EXPECT_EQ(kindAfter([] { throw std::bad_alloc(); }), ErrorKind::OutOfMemory);
    EXPECT_EQ(kindAfter([] { throw std::out_of_range("a bug"); }), ErrorKind::Internal);
}

} // namespace
} // namespace tg::test
