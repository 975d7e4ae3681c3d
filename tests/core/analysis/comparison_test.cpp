#include "core/analysis/diff/comparison.h"
#include "core/analysis/diff/subtraction.h"
#include "core/engine/sparse_reader.h"
#include "core/io/codecs/inflate_source.h"
#include "tests/core/matchers.h"
#include "tests/support/cli.h"
#include "tests/support/files.h"
#include "tests/support/made.h"

#include <hwy/targets.h>

#include <cfloat>
#include <cmath>
#include <numeric>

namespace tg::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

template <typename T> Block listOf(std::string_view dtype, const std::vector<T>& values) {
    return blockOf(dtypeNamed(dtype).value_or(DType::String), {std::ssize(values)}, values);
}

void expectPlainLoopAgrees(const Block& blockA, const Block& blockB, Tolerance tolerance) {
    SCOPED_TRACE(fmt::format("{} {}", dtypeName(blockA.dtype), dtypeName(blockB.dtype)));
    const std::vector<WideComplex> a = exactNumbers(blockA), b = exactNumbers(blockB);
    Difference plain;
    for (size_t i = 0; i < a.size(); ++i) {
        if (!isFinite(a[i]) || !isFinite(b[i])) {
            plain.nonFinite += isAlike(a[i], b[i]) ? 0 : 1;
            continue;
        }
        const WideFloat gap = std::abs(a[i] - b[i]);
        plain.merge({.differing = gap > tolerance.absolute + tolerance.relative * std::abs(b[i]),
                     .finite = 1,
                     .maxAbsolute = gap,
                     .maxRelative = gap > 0 ? gap / std::abs(b[i]) : 0,
                     .products = (a[i] * std::conj(b[i])).real(),
                     .squaresA = std::norm(a[i]),
                     .squaresB = std::norm(b[i]),
                     .squaredGaps = gap * gap});
    }
    const Difference found = differenceOf(blockA, blockB, tolerance);
    EXPECT_EQ(found.differing, plain.differing + plain.nonFinite);
    EXPECT_EQ(found.nonFinite, plain.nonFinite);
    EXPECT_EQ(found.finite, plain.finite);
    EXPECT_DOUBLE_EQ(found.maxAbsolute, plain.maxAbsolute);
    EXPECT_DOUBLE_EQ(found.maxRelative, plain.maxRelative);
    EXPECT_NEAR(found.cosine(), plain.cosine(), 1e-12);
    EXPECT_NEAR(static_cast<double>(found.squaredGaps / plain.squaredGaps), 1, 1e-12);
}

TEST(Difference, AgreesWithAPlainLoopOnEveryTarget) {
    Random random(1);
    std::vector<DType> dtypes = allDTypes();
    std::erase_if(dtypes, [](DType dtype) { return dtypeKind(dtype) > DTypeKind::Complex; });
    for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
        hwy::SetSupportedTargetsForTest(target);
        for (const DType dtype : dtypes) {
            const Block a = randomBlock(dtype, {2'101}, random);
            EXPECT_EQ(differenceOf(a, a, {}).differing, 0);
            EXPECT_EQ(differenceOf(a, a, {}).cosine(), 1);
            expectPlainLoopAgrees(a, randomBlock(dtype, a.shape, random), {.absolute = 2, .relative = 0.75});
            expectPlainLoopAgrees(a, randomBlock(dtypes[random.below(std::ssize(dtypes))], a.shape, random),
                                  {});
        }
    }
    hwy::SetSupportedTargetsForTest(0);
}

TEST(Difference, IsExactForLargeIntegersAndExtremeFloats) {
    const Block large = listOf<int64_t>("int64", {(1LL << 53) + 1, INT64_MIN, -1});
    const Difference integers =
        differenceOf(large, listOf<uint64_t>("uint64", {1ULL << 53, UINT64_MAX, UINT64_MAX}), {});
    EXPECT_EQ(integers.differing, 3);
    EXPECT_EQ(fmt::format("{}", integers.maxSteps), "27670116110564327423");
    const Difference mixed = differenceOf(large, listOf<double>("float64", {0x1p53, -0x1p63, -1}), {});
    EXPECT_EQ(mixed.differing, 1);
    EXPECT_EQ(mixed.maxAbsolute, 1);
    for (const double scale : {DBL_MAX / 4, DBL_TRUE_MIN}) {
        EXPECT_DOUBLE_EQ(differenceOf(listOf<double>("float64", {3 * scale, 4 * scale}),
                                      listOf<double>("float64", {4 * scale, 3 * scale}), {})
                             .cosine(),
                         0.96);
    }
}

TEST(Difference, BringsTimesToOneUnit) {
    const Block months = listOf<int64_t>("datetime64[M]", {2, -1, INT64_MIN, 0, 4800});
    const Block hours =
        listOf<int64_t>("datetime64[h]", {59 * 24, -31 * 24 + 5, INT64_MIN, INT64_MIN, 146'097 * 24});
    const Difference found = differenceOf(months, hours, {});
    EXPECT_EQ(found.differing, 2);
    EXPECT_EQ(found.nonFinite, 1);
    EXPECT_TRUE(found.maxSteps == 5);
    EXPECT_EQ(
        differenceBetween(readWhole(*subtracted(arrayOf("a", months), arrayOf("b", hours), Overflow::Refuse)),
                          listOf<int64_t>("timedelta64[h]", {0, -5, 0, INT64_MIN, 0})),
        "");
    EXPECT_EQ(differenceOf(listOf<int64_t>("timedelta64[M]", {0}), listOf<int64_t>("timedelta64[D]", {0}), {})
                  .differing,
              1);
}

TEST(Subtraction, NeverWrapsOrRoundsBeforehand) {
    const ArrayPtr a = arrayOf("a", listOf<uint64_t>("uint64", {UINT64_MAX, 0}));
    const ArrayPtr near = arrayOf("b", listOf<uint64_t>("uint64", {UINT64_MAX - 1, 3}));
    const ArrayPtr far = arrayOf("b", listOf<int8_t>("int8", {-1, 3}));
    EXPECT_THAT(readWhole(*subtracted(a, near, Overflow::Refuse)).values<int64_t>()[0], 1);
    EXPECT_THAT(errorOf([&] { readWhole(*subtracted(a, far, Overflow::Refuse)); }),
                isError(ErrorKind::OverLimit));
    EXPECT_EQ(differenceBetween(readWhole(*subtracted(a, far, Overflow::Round)),
                                listOf<double>("float64", {0x1p64, -3})),
              "");
}

/// 256 x 256 values, stored in ways that pull in different directions.
class Layouts : public testing::Test {
protected:
    Layouts() {
        std::iota(m_a.writable<int32_t>().begin(), m_a.writable<int32_t>().end(), 0);
        std::ranges::copy(m_a.values<int32_t>(), m_b.writable<int32_t>().begin());
        for (const int at : {0, 257, 40'000, 65'535})
            m_b.writable<int32_t>()[at] += at % 7 + 1;
    }

    std::vector<Array> layoutsOf(const Block& values) {
        std::vector<Array> all{packedArray(values.dtype, values.shape, memorySource(values.data))};
        for (const auto& [rows, columns] : {std::pair(2, 256), {256, 2}, {20, 30}, {32, 32}, {256, 256}})
            all.push_back(chunkedArray(values, {AxisCuts::every(rows, 256), AxisCuts::every(columns, 256)},
                                       [this, size = rows * columns](const Index&) { m_decoded += size; }));
        Block turned = Block::allocate(values.dtype, values.shape);
        for (int i = 0; i < 256 * 256; ++i)
            turned.writable<int32_t>()[i % 256 * 256 + i / 256] = values.values<int32_t>()[i];
        for (const bool isTurned : {false, true}) {
            const Bytes packed = Bytes::from(gzipped((isTurned ? turned : values).data.text()));
            all.push_back(packedArray(
                values.dtype, values.shape,
                inflatedSource({memorySource(packed), 0, packed.size(), DeflateFrame::Gzip, {}, {}})));
            if (isTurned)
                std::get<Strided>(all.back().layout).strides = columnMajorStrides(values.shape, 4);
        }
        return all;
    }

    Block m_a = Block::allocate(DType::Int32, {256, 256});
    Block m_b = Block::allocate(DType::Int32, {256, 256});
    std::atomic<int64_t> m_decoded = 0;
};

TEST_F(Layouts, EachPairGivesOneAnswerAndDecodesLittleTwice) {
    const Difference expected = differenceOf(m_a, m_b, {});
    ASSERT_EQ(expected.differing, 4);
    const std::vector<Array> others = layoutsOf(m_b);
    for (const Array& a : layoutsOf(m_a)) {
        for (const Array& b : others) {
            for (const Resources resources :
                 {tinyResources, Resources{.memory = MiB, .threads = 8}, Resources{.threads = 2}}) {
                TestJob job(resources);
                m_decoded = 0;
                const Difference found = computeDifference(a, b, {}, job);
                EXPECT_EQ(found.differing, 4);
                EXPECT_EQ(found.finite, m_a.count());
                EXPECT_EQ(found.products, expected.products);
                EXPECT_LE(m_decoded, 3 * m_a.count());
                EXPECT_EQ(job.progress(), 1);
            }
        }
    }
}

TEST_F(Layouts, TwoStreamsAreEachReadOnceThrough) {
    std::vector<std::shared_ptr<CountingSource>> files;
    std::vector<Array> arrays;
    Random random(2);
    for (int side = 0; side < 2; ++side) {
        const Bytes packed = Bytes::from(gzipped(randomBlock(DType::UInt8, {2 * MiB}, random).data.text()));
        files.push_back(std::make_shared<CountingSource>(packed));
        arrays.push_back(
            packedArray(DType::UInt8, {KiB, 2 * KiB},
                        inflatedSource({files.back(), 0, packed.size(), DeflateFrame::Gzip, {}, {}})));
    }
    TestJob job({.memory = 4 * MiB, .threads = 3});
    EXPECT_GT(computeDifference(arrays[0], arrays[1], {}, job).differing, MiB);
    for (const auto& file : files)
        EXPECT_LT(file->bytesRead, 3 * MiB);
}

TEST(Difference, LeavesTheFillOfSparseArraysUnexpanded) {
    const auto diagonal = [](int64_t first) {
        std::vector<int64_t> indices;
        for (int64_t i = first + 20'000; i-- > first;)
            indices.insert(indices.end(), {i * 1000, i});
        return std::make_shared<const Array>(
            Array{"data",
                  DType::Float32,
                  {GiB, GiB},
                  sparseLayout({blockOf(DType::Int64, {20'000, 2}, indices),
                                listOf("float32", std::vector(20'000, 2.0F))})});
    };
    for (const Resources resources : {tinyResources, Resources{}}) {
        TestJob job(resources);
        const Difference found = computeDifference(*diagonal(0), *diagonal(5'000), {}, job);
        EXPECT_EQ(found.differing, 10'000);
        EXPECT_EQ(found.finite, GiB * GiB);
        EXPECT_EQ(found.cosine(), 0.75);
        const ArrayPtr gaps = subtracted(diagonal(0), diagonal(5'000), Overflow::Refuse);
        EXPECT_EQ(computeStatistics(*gaps, wholeBox(gaps->shape), job).zeros, GiB * GiB - 10'000);
    }
}

std::vector<ArrayPtr> named(const std::vector<std::string>& names) {
    std::vector<ArrayPtr> arrays(names.size());
    std::ranges::transform(names, arrays.begin(), [](const std::string& name) {
        return std::make_shared<const Array>(Array{name});
    });
    return arrays;
}

TEST(NamePairs, PrefersEqualNamesAndSuggestsPrefixes) {
    const auto a = named({"net/module.w", "net/w", "net/module.fc.b", "extra"});
    const auto b = named({"net/fc.b", "net/w"});
    const std::vector<ArrayPair> pairs = pairByName(a, b, {"module."});
    ASSERT_EQ(pairs.size(), 4U);
    EXPECT_EQ(pairs[0].b, nullptr);
    EXPECT_EQ(pairs[1].b, b[1]);
    EXPECT_EQ(pairs[2].b, b[0]);
    EXPECT_EQ(pairs[2].name, "net/fc.b");
    EXPECT_THAT(suggestPrefixes(pairByName(a, named({"net/fc.b"}), {}), {}).prefixes, ElementsAre("module."));
    EXPECT_THAT(suggestPrefixes(pairs, {"module."}).prefixes, ElementsAre());
    const auto both = suggestPrefixes(
        pairByName(named({"model.h.0.w", "model.h.1.w"}), named({"state/m.h.0.w", "state/m.h.1.w"}), {}), {});
    EXPECT_THAT(both.prefixes, ElementsAre("model.", "state/m."));
    EXPECT_EQ(both.gain, 2);
}

TEST(NamePairs, SuggestsOnlyWhatPairsEqualShapesAndMostOfTheModel) {
    const auto model = [](const std::string& prefix, const std::string& last, int64_t width) {
        std::vector<ArrayPtr> arrays;
        for (int layer = 0; layer < 10; ++layer) {
            const std::string stem = layer < 9 ? fmt::format("{}h.{}.", prefix, layer) : last;
            arrays.push_back(std::make_shared<const Array>(Array{.name = stem + "weight", .shape = {width}}));
            arrays.push_back(std::make_shared<const Array>(Array{.name = stem + "bias", .shape = {width}}));
        }
        return arrays;
    };
    const auto a = model("", "LayerNorm.", 4);
    const auto suggested = [&](const std::vector<ArrayPtr>& b) {
        return suggestPrefixes(pairByName(a, b, {}), {}).prefixes;
    };
    EXPECT_THAT(suggested(model("", "attention.key.", 4)), ElementsAre());
    EXPECT_THAT(suggested(model("module.", "module.LayerNorm.", 8)), ElementsAre());
    std::vector<ArrayPtr> tuned = model("module.", "module.LayerNorm.", 4);
    tuned.back() = model("module.", "module.LayerNorm.", 8).back();
    std::ranges::copy(model("optimiser/first", "a", 4), std::back_inserter(tuned));
    std::ranges::copy(model("optimiser/second", "b", 4), std::back_inserter(tuned));
    EXPECT_THAT(suggested(tuned), ElementsAre("module."));
}

TEST(DiffCommand, ReportsEachStatus) {
    const Scratch scratch;
    const std::string ones = npyFile(listOf<float>("float32", {1, 1}));
    for (const char* name : {"a/same.npy", "a/changed.npy", "a/longer.npy", "a/gone.npy", "b/new.npy"})
        scratch.write(name, ones);
    scratch.write("b/same.npy", npyFile(listOf<int8_t>("int8", {1, 1})));
    scratch.write("b/changed.npy", npyFile(listOf<float>("float32", {0, NAN})));
    scratch.write("b/longer.npy", npyFile(listOf<float>("float32", {1, 1, 1})));
    const std::string a = scratch.path("a"), b = scratch.path("b");
    const CliResult all = runCli({"diff", a, b, "--json"});
    EXPECT_EQ(all.status, 1);
    for (
        const char* expected :
        {R"("changed", "status": "changed", "differing": 2, "max_abs": 1.0, "cosine": null, "max_rel": null, "nonfinite": 1)",
         R"("same", "status": "same", "differing": 0, "max_abs": 0.0, "cosine": 1.0)",
         R"("longer", "status": "reshaped", "differing": null)", R"("gone", "status": "only_a")",
         R"("new", "status": "only_b")"})
        EXPECT_THAT(all.out, HasSubstr(expected));
    EXPECT_EQ(runCli({"diff", a, b, "gone", "new"}).status, 0);
    EXPECT_EQ(runCli({"diff", a, b + "/new.npy", "gone"}).status, 0);
    EXPECT_THAT(runCli({"diff", a, b, "--atol=-1"}).err, HasSubstr("atol must be"));

    scratch.write("b/same.npy", ones.substr(0, ones.size() - 1));
    const CliResult damaged = runCli({"diff", a, b});
    EXPECT_EQ(damaged.status, 2);
    EXPECT_THAT(damaged.out, HasSubstr("1 changed, 1 reshaped, 1 only in A, 1 only in B, 1 unreadable"));
    EXPECT_THAT(damaged.err, HasSubstr("B: array 'same'"));
}

} // namespace
} // namespace tg::test
