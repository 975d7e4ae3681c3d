#include "core/engine/concatenation.h"
#include "core/engine/missing_values.h"
#include "core/engine/pictures.h"
#include "tests/support/reading.h"

#include <gmock/gmock.h>

namespace tg::test {
namespace {

ArrayPtr changedArray(const Block& values, const std::function<void(Array&)>& change) {
    Array array = *arrayOf("part", values);
    change(array);
    return std::make_shared<const Array>(std::move(array));
}

TEST(Concatenation, ReadsAsTheWholeInAnySlice) {
    Random random(1);
    for (const DType dtype : {DType::Int16, DType::String}) {
        const Block whole = randomBlock(dtype, {20, 3}, random);
        std::vector<ArrayPtr> parts;
        for (const Range rows : {Range{0, 1, 1}, Range{1, 1, 0}, Range{1, 1, 12}, Range{13, 1, 7}})
            parts.push_back(arrayOf("part", valuesIn(whole, {rows, Range::all(3)})));
        EXPECT_EQ(misreadOf(concatenated("all", parts), whole, 30), "");
    }
}

TEST(Concatenation, KeepsWhatOnlySomePartsHave) {
    const ArrayPtr gappy = changedArray(blockOf<double>(DType::Float64, {2}, {0.1, 0}), [](Array& array) {
        array.validity = arrayOf("", blockOf<uint8_t>(DType::Bool, {2}, {1, 0}));
        array.exactText = arrayOf("", Block::ofStrings({2}, std::array<std::string_view, 2>{"0.10", ""}));
    });
    const Array all = concatenated("all", {arrayOf("", blockOf<double>(DType::Float64, {1}, {2.5})), gappy});
    EXPECT_EQ(readWhole(*all.validity).data.text(), std::string_view("\1\1\0", 3));
    EXPECT_EQ(readWhole(*all.exactText).data.text(), "2.50.10");
}

TEST(Concatenation, NumbersClassesAnewWherePartsDiffer) {
    const auto part = [](const Categories& names) {
        return changedArray(blockOf<int8_t>(DType::Int8, {3}, {0, 1, -1}), [&](Array& array) {
            array.categories = std::make_shared<const Categories>(names);
        });
    };
    const Array all = concatenated("all", {part({{0, "a"}, {1, "b"}}), part({{0, "c"}, {1, "a"}})});
    EXPECT_EQ(*all.categories, (Categories{{0, "a"}, {1, "b"}, {2, "c"}}));
    EXPECT_EQ(differenceBetween(readWhole(all), blockOf<int8_t>(DType::Int8, {6}, {0, 1, -1, 2, 0, -1})), "");
}

TEST(Concatenation, GivesPicturesInTheOrderAsked) {
    const auto part = [](std::array<std::string_view, 2> files) {
        const ArrayPtr strings = arrayOf("", Block::ofStrings({2}, files));
        return std::make_shared<const Array>(picturesIn(strings, strings));
    };
    const Array all = concatenated("all", {part({"a", "b"}), part({"c", "d"})});
    TestJob job;
    std::string files;
    for (const Result<Bytes>& file : all.pictures()->read(std::array<int64_t, 4>{3, 0, 2, 0}, job))
        files += file->text();
    EXPECT_EQ(files, "daca");
    EXPECT_THAT(errorOf([&] { readItems(all, Range::only(2), job); }).message(),
                testing::HasSubstr("picture 2 ('c')"));
}

TEST(Concatenation, RefusesPartsThatDiffer) {
    Random random(1);
    const std::vector parts{arrayOf("", randomBlock(DType::Int8, {2, 3}, random)),
                            arrayOf("", randomBlock(DType::Int8, {2, 4}, random))};
    EXPECT_THAT(errorOf([&] { concatenated("x", parts); }).message(),
                testing::HasSubstr("int8 (4,) against int8 (3,)"));
}

} // namespace
} // namespace tg::test
