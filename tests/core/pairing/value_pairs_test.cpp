#include "core/analysis/diff/comparison.h"
#include "core/analysis/pairing/renaming.h"
#include "core/analysis/pairing/value_pairs.h"
#include "tests/core/matchers.h"
#include "tests/support/cli.h"
#include "tests/support/files.h"
#include "tests/support/made.h"

#include <cmath>

namespace tg::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Arrays = std::vector<ArrayPtr>;

/// `base` plus noise from -`size` to `size`.
Block noisy(const Block& base, float size, uint64_t seed) {
    Random random(seed);
    Block result = Block::allocate(DType::Float32, base.shape);
    std::ranges::transform(base.values<float>(), result.writable<float>().begin(), [&](float value) {
        return value + size * static_cast<float>(random.between(-100'000, 100'000)) / 100'000;
    });
    return result;
}

Block filled(const Shape& shape, float value) {
    return blockOf(DType::Float32, shape, std::vector<float>(elementCount(shape), value));
}

Block weights(const Shape& shape, uint64_t seed) {
    return noisy(filled(shape, 0), 1, seed);
}

ArrayPtr stored(std::string name, const Block& values, ByteSourcePtr source = nullptr) {
    Array array =
        packedArray(values.dtype, values.shape, source ? std::move(source) : memorySource(values.data));
    array.name = std::move(name);
    return std::make_shared<const Array>(std::move(array));
}

ArrayPtr quantised(std::string name, const Block& values, int bits) {
    const auto levels = static_cast<float>(1 << (bits - 1));
    Block rounded = Block::allocate(DType::Float32, values.shape);
    std::ranges::transform(values.values<float>(), rounded.writable<float>().begin(),
                           [&](float value) { return std::round(value * levels) / levels; });
    Array array = *stored(std::move(name), rounded);
    array.storage = {.storedBytes = values.count() * bits / 8, .storedType = "Q" + std::to_string(bits)};
    return std::make_shared<const Array>(std::move(array));
}

std::vector<ArrayPair> paired(const Arrays& a, const Arrays& b, Tolerance tolerance = {}) {
    TestJob job;
    std::vector<ArrayPair> pairs = pairByName(a, b, {});
    alignPairs(pairs, tolerance, job);
    pairByValues(pairs, job);
    return pairs;
}

/// Of those that have both sides: "A's name, B's name, status".
std::vector<std::string> outcomesOf(const std::vector<ArrayPair>& pairs, Tolerance tolerance = {}) {
    TestJob job;
    std::vector<std::string> outcomes;
    comparePairs(pairs, tolerance, job, [&](size_t number, const Comparison& comparison) {
        if (const ArrayPair& pair = pairs[number]; pair.a && pair.b)
            outcomes.push_back(
                fmt::format("{} {} {}", pair.a->name, pair.b->name, statusName(comparison.status)));
    });
    return outcomes;
}

TEST(ValuePairs, FindsRenamedAndTransposedArrays) {
    const Block square = weights({40, 40}, 1), wide = weights({30, 90}, 2), bias = weights({40}, 3);
    const Block kernel = weights({8, 8, 3, 3}, 4), other = weights({40, 40}, 5);
    const auto pairs =
        paired({stored("square", square), stored("wide", wide), stored("bias", bias),
                stored("kernel", kernel), stored("other", other), stored("gone", weights({40}, 6))},
               {stored("0", transposed(kernel, {2, 3, 1, 0})), stored("1", other),
                stored("2", transposed(bias, {std::nullopt, 0})), stored("3", weights({40}, 7)),
                stored("4", transposed(wide, {1, 0})), stored("5", transposed(square, {1, 0}))});
    EXPECT_THAT(outcomesOf(pairs), ElementsAre("square 5 transposed", "wide 4 transposed", "bias 2 renamed",
                                               "kernel 0 transposed", "other 1 renamed"));
    EXPECT_THAT(pairs[3].transposition(), ElementsAre(3, 2, 0, 1));
    EXPECT_THAT(pairs[5].whyUnpaired, HasSubstr("no array of such a shape"));
    EXPECT_EQ(pairs.size(), 7U);
}

TEST(ValuePairs, TransposesAPairByNameUnlessItIsTheSameAsItIs) {
    const Block square = weights({40, 40}, 1), wide = weights({3, 9}, 2);
    const Arrays a{stored("s", square), stored("w", wide), stored("u", square)};
    const Arrays b{stored("s", transposed(square, {1, 0})), stored("w", transposed(wide, {1, 0})),
                   stored("u", weights({40, 40}, 3))};
    const auto pairs = paired(a, b);
    EXPECT_THAT(outcomesOf(pairs), ElementsAre("s s transposed", "w w reshaped", "u u changed"));
    EXPECT_TRUE(pairs[1].isTransposed());
    EXPECT_FALSE(pairs[2].isTransposed());
    EXPECT_EQ(outcomesOf(paired(a, b, {2}), {2})[0], "s s same");
}

TEST(ValuePairs, SeesThroughQuantisationAndTrainingButNotIntoAFamily) {
    const Block base = weights({64, 64}, 1);
    for (const int bits : {2, 4, 8})
        EXPECT_THAT(outcomesOf(paired({stored("w", base), stored("v", weights({64, 64}, 2))},
                                      {quantised("q", transposed(base, {1, 0}), bits)})),
                    ElementsAre("w q changed"));
    EXPECT_THAT(outcomesOf(paired({stored("w", base)}, {stored("later", noisy(base, 0.1F, 2))})),
                ElementsAre("w later changed"));

    // Experts that were copied from one matrix, of which the sides have different ones.
    const auto expert = [&](int number) {
        return stored(std::to_string(number), noisy(base, 0.1F, 10 + number));
    };
    const auto strangers = paired({expert(0), expert(1)}, {expert(2)});
    EXPECT_THAT(outcomesOf(strangers), IsEmpty());
    EXPECT_THAT(strangers[2].whyUnpaired, HasSubstr("resemble"));
    const auto close = paired({stored("x", noisy(base, 0.01F, 3)), stored("y", noisy(base, 0.01F, 4))},
                              {quantised("q", noisy(base, 0.01F, 3), 4)});
    EXPECT_THAT(outcomesOf(close), IsEmpty());
    EXPECT_THAT(close[2].whyUnpaired, HasSubstr("about as near to"));
}

TEST(ValuePairs, TellsNormsApartThatAllLieNearOne) {
    const Block shared = noisy(filled({384}, 1), 0.1F, 1);
    const auto norm = [&](const char* name, int layer) {
        return stored(name, noisy(shared, 0.01F, 2 + layer));
    };
    EXPECT_THAT(outcomesOf(paired({norm("a0", 0), norm("a1", 1), norm("a2", 2)},
                                  {norm("b3", 3), norm("b2", 2), norm("b0", 0)})),
                ElementsAre("a0 b0 renamed", "a2 b2 renamed"));
    EXPECT_THAT(outcomesOf(paired({norm("a0", 0)}, {norm("b1", 1)})), IsEmpty());
}

TEST(ValuePairs, PairsUniformArraysOnlyByTheNamesOfTheirNeighbours) {
    const Block zeros = filled({16}, 0), first = weights({16, 16}, 1), second = weights({16, 16}, 2);
    const auto pairs = paired({stored("q.weight", first), stored("q.bias", zeros), stored("k.weight", second),
                               stored("k.bias", zeros), stored("norm.bias", zeros)},
                              {stored("x/bias", zeros), stored("x/kernel", second), stored("y/bias", zeros),
                               stored("y/kernel", first), stored("z/bias", zeros)});
    EXPECT_THAT(outcomesOf(pairs), ElementsAre("q.weight y/kernel renamed", "q.bias y/bias renamed",
                                               "k.weight x/kernel renamed", "k.bias x/bias renamed"));
    EXPECT_THAT(pairs[4].whyUnpaired, HasSubstr("too uniform"));

    Renaming renaming;
    renaming.learn("module.fc.weight", "fc.weight");
    EXPECT_EQ(renaming.apply("module.norm.bias"), "norm.bias");
    renaming.learn("module.head.weight", "top.head.weight");
    EXPECT_EQ(renaming.apply("module.norm.bias"), std::nullopt);
}

TEST(ValuePairs, SharesOneCounterpartAmongTiedArrays) {
    const Block table = weights({300, 64}, 1);
    const Arrays tied{stored("wte", table), stored("head", table)};
    EXPECT_THAT(outcomesOf(paired(tied, {stored("e", table)})),
                ElementsAre("wte e renamed", "head e renamed"));
    EXPECT_THAT(outcomesOf(paired({tied[0]}, {stored("e", table), stored("m", transposed(table, {1, 0}))})),
                ElementsAre("wte e renamed", "wte m transposed"));
    EXPECT_THAT(outcomesOf(paired({tied[0]}, {quantised("e", table, 4), quantised("out", table, 6)})),
                testing::UnorderedElementsAre("wte e changed", "wte out changed"));
    EXPECT_THAT(outcomesOf(paired(tied, {tied[0], stored("m", transposed(table, {1, 0}))})),
                ElementsAre("wte wte same", "head m transposed"));
    EXPECT_EQ(paired(tied, {tied[0]})[1].whyUnpaired, "it seems to be a copy of 'wte'");

    const auto both = paired(tied, {stored("e", table), stored("out", table)});
    EXPECT_THAT(outcomesOf(both), IsEmpty());
    EXPECT_EQ(both[0].whyUnpaired, "2 arrays of A and 2 of B have the same sample of values");
    Block untied = noisy(table, 0, 0);
    untied.writable<float>()[0] = 9;
    EXPECT_THAT(outcomesOf(paired({tied[0], stored("head", untied)}, {stored("e", table)})), IsEmpty());
}

TEST(ValuePairs, TakesOnlyEqualIntegersAndStrings) {
    std::vector<int32_t> labels(500);
    std::ranges::generate(labels, [random = Random(1)]() mutable { return random.below(10); });
    const Block truth = blockOf(DType::Int32, {500}, labels);
    labels[7] = (labels[7] + 1) % 10;
    Random random(2);
    const Block words = randomBlock(DType::String, {500}, random);
    EXPECT_THAT(
        outcomesOf(paired({stored("label", truth), arrayOf("text", words)},
                          {stored("pred", blockOf(DType::Int32, {500}, labels)), arrayOf("words", words)})),
        ElementsAre("text words renamed"));
}

TEST(ValuePairs, PairsDespiteNanAndSaysWhatCannotBeRead) {
    const Block values = weights({20, 20}, 1);
    Block broken = noisy(values, 0, 0);
    broken.writable<float>()[33] = NAN;
    Array failing = chunkedArray(values, rowMajorGrid(values.shape, 400),
                                 [](const Index&) { fail(ErrorKind::Damaged, "torn"); });
    const auto pairs = paired({stored("w", values)}, {stored("v", broken), std::make_shared<Array>(failing)});
    EXPECT_THAT(outcomesOf(pairs), ElementsAre("w v changed"));
    EXPECT_THAT(pairs[1].whyUnpaired, HasSubstr("torn"));
}

TEST(ValuePairs, ReadsLittleOfARemoteArrayAndNothingThatItKnows) {
    const Block values = weights({1024, 1024}, 1), turned = transposed(values, {1, 0});
    const auto remote =
        std::make_shared<CountingSource>(turned.data, ReadHints{.mergeGap = 64 * KiB, .remote = true});
    EXPECT_TRUE(paired({stored("w", values)}, {stored("v", turned, remote)})[0].isTransposed());
    EXPECT_EQ(remote->reads, 2);
    EXPECT_LT(remote->bytesRead, 128 * KiB);

    const Arrays a{stored("w", values)}, b{stored("w", turned, remote)};
    const auto earlier = paired(a, b);
    const int64_t reads = remote->reads;
    TestJob job;
    std::vector<ArrayPair> again = pairByName(a, b, {});
    alignPairs(again, {}, job, earlier);
    const std::vector<std::optional<Comparison>> known{Comparison{DiffStatus::Transposed}};
    comparePairs(
        again, {}, job, [](size_t, const Comparison&) {}, known);
    EXPECT_TRUE(again[0].isTransposed());
    EXPECT_EQ(remote->reads, reads);
}

TEST(ValuePairs, SortsOutAThousandOfOneShape) {
    Arrays a, b;
    for (int i = 0; i < 1000; ++i) {
        const Block values = weights({16, 16}, i);
        if (i % 10 != 0)
            a.push_back(stored("a" + std::to_string(i), values));
        if (i % 10 != 1)
            b.push_back(
                quantised("b" + std::to_string(i), i % 3 == 0 ? transposed(values, {1, 0}) : values, 4));
    }
    int count = 0;
    for (const ArrayPair& pair : paired(a, b)) {
        if (!pair.a || !pair.b)
            continue;
        ASSERT_EQ(pair.a->name.substr(1), pair.b->name.substr(1));
        ASSERT_EQ(pair.isTransposed(), std::stoi(pair.a->name.substr(1)) % 3 == 0);
        ++count;
    }
    EXPECT_EQ(count, 800);
}

TEST(DiffTable, KeepsNamesAsTextAndRefusesOtherTargets) {
    const Scratch scratch;
    scratch.write("a/=1+1,x.npy", npyFile(weights({4, 4}, 1)));
    scratch.write("b/@y.npy", npyFile(weights({4, 4}, 1)));
    const std::string a = scratch.path("a"), b = scratch.path("b"), out = scratch.path("out.csv");
    const CliResult result = runCli({"diff", a, b, "-o", out});
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.out, HasSubstr("1 renamed; 1 paired by values"));
    EXPECT_THAT(readFile(out),
                HasSubstr("\n\"'=1+1,x\",renamed,values,,\"'=1+1,x\",float32,\"(4, 4)\",'@y,float32,"));
    EXPECT_THAT(runCli({"diff", a, b, "--by-name"}).out, HasSubstr("1 only in A, 1 only in B"));
    EXPECT_THAT(runCli({"diff", a, b, "-o", scratch.path("out.npy")}).err, HasSubstr("must end in .csv"));
    const std::string source = scratch.write("source.csv", "1,2\n3,4\n");
    EXPECT_EQ(runCli({"diff", source, source, "-o", source}).status, 2);
    EXPECT_EQ(readFile(source), "1,2\n3,4\n");
}

} // namespace
} // namespace tg::test
