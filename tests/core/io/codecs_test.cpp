#include "core/io/codecs/codecs.h"
#include "tests/core/matchers.h"
#include "tests/support/made.h"

namespace tg::test {
namespace {

TEST(Codecs, UnshuffleItemsOfAnySize) {
    Random random(1);
    for (const int64_t itemSize : {1, 2, 3, 4, 8, 16}) {
        const int64_t count = 1061;
        const Bytes shuffled = randomBlock(DType::UInt8, {count * itemSize + itemSize / 2}, random).data;
        std::string expected(shuffled.text());
        for (int64_t i = 0; i < count * itemSize; ++i)
            expected[i] = shuffled.text()[i % itemSize * count + i / itemSize];
        const Bytes out = codecNamed("shuffle")->decode(shuffled, {}, {.itemSize = itemSize});
        EXPECT_EQ(out.text(), expected) << itemSize;
    }
}

TEST(Codecs, KeepToWhatIsKnownOfTheSize) {
    using namespace std::string_literals;
    // Each is "abc", as a literal run.
    for (const auto& [name, text] : {std::pair{"gzip", gzipped("abc")},
                                     {"zstd", "\x28\xb5\x2f\xfd\x20\3\x19\0\0abc"s},
                                     {"lz4", "\60abc"s},
                                     {"lzf", "\2abc"s}}) {
        SCOPED_TRACE(name);
        const auto decode = [codec = codecNamed(name), stored = Bytes::from(text)](ExpectedSize expected) {
            return std::string(codec->decode(stored, expected, {}).text());
        };
        EXPECT_EQ(decode(ExpectedSize::exactly(3)), "abc");
        EXPECT_EQ(decode({.most = 100}), "abc");
        EXPECT_EQ(decode({}), "abc");
        EXPECT_THAT(errorOf([&] { decode(ExpectedSize::exactly(2)); }),
                    isError(ErrorKind::Damaged, "the stated 2"));
        EXPECT_THAT(errorOf([&] { decode({.most = 2}); }), isError(ErrorKind::Damaged, "far more"));
    }
    EXPECT_EQ(codecNamed("snappy"), nullptr);
}

TEST(Codecs, TakeAChecksumOnlyInTheFormsThatTheSettingsAllow) {
    const auto decode = [](const std::string& stored, const CodecSettings& settings) {
        return std::string(codecNamed("crc32c")->decode(Bytes::from(stored), {}, settings).text());
    };
    const std::string digits = "123456789";
    const std::string sum = "\x83\x92\x06\xe3";
    const std::string swapped = "\x92\x83\xe3\x06";
    EXPECT_EQ(decode(digits + sum, {}), digits);
    EXPECT_EQ(decode(sum + digits, {.isChecksumFirst = true}), digits);
    EXPECT_EQ(decode(digits + swapped, {.allowsSwappedChecksum = true}), digits);
    for (const std::string& stored : {sum + digits, digits + swapped})
        EXPECT_THAT(errorOf([&] { decode(stored, {}); }), isError(ErrorKind::Damaged, "CRC-32C checksum"));
    EXPECT_THAT(errorOf([&] { decode("abc", {}); }), isError(ErrorKind::Truncated, "no room"));
}

} // namespace
} // namespace tg::test
