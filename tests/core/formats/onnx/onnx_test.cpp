#include "core/formats/kept_sources.h"
#include "core/formats/onnx/onnx.h"
#include "core/formats/open_source.h"
#include "tests/core/matchers.h"
#include "tests/support/files.h"
#include "tests/support/made.h"
#include "tests/support/ssh_server.h"

#include <filesystem>

namespace tg::test {
namespace {

using enum ErrorKind;
using namespace std::string_literals;
using testing::ElementsAre;
using testing::IsSupersetOf;

std::string varintOf(uint64_t value) {
    std::string bytes;
    for (; value >= 0x80; value >>= 7)
        bytes += static_cast<char>(value | 0x80);
    return bytes + static_cast<char>(value);
}

std::string number(int field, int64_t value) {
    return varintOf(field << 3) + varintOf(value);
}

std::string part(int field, const std::string& content) {
    return varintOf(field << 3 | 2) + varintOf(content.size()) + content;
}

/// A TensorProto, whose values are among the `rest`.
std::string tensorOf(const std::string& name, int type, const Shape& shape, const std::string& rest) {
    std::string bytes;
    for (const int64_t length : shape)
        bytes += number(1, length);
    return bytes + number(2, type) + part(8, name) + rest;
}

std::string modelOf(const std::string& graph) {
    return number(1, 10) + part(7, graph);
}

constexpr int bytesType = 2;
constexpr int int64Type = 7;

std::string externally(const TextPairs& entries) {
    std::string bytes;
    for (const auto& [key, value] : entries)
        bytes += part(13, part(1, key) + part(2, value));
    return bytes + number(14, 1);
}

class Onnx : public testing::Test {
protected:
    SourcePtr open(const std::string& bytes) { return openSource(m_scratch.write("in/model", bytes), m_job); }

    /// The fault of "w", which must leave the tensor beside it sound.
    Error errorIn(const std::string& fieldOfGraph) {
        const SourcePtr source =
            open(modelOf(fieldOfGraph + part(5, tensorOf("ok", bytesType, {2}, part(9, "ab")))));
        EXPECT_EQ(readWhole(*source->require("ok", m_job)).data.text(), "ab");
        return errorOf([&] { readWhole(*source->require("w", m_job)); });
    }

    Error errorIn(int type, const Shape& shape, const std::string& rest) {
        return errorIn(part(5, tensorOf("w", type, shape, rest)));
    }

    Scratch m_scratch;
    TestJob m_job;
};

TEST_F(Onnx, TellsOfTheModelAndOfWhoUsesATensor) {
    const SourcePtr source = openSource(fixture("onnx/places.onnx"), m_job);
    EXPECT_THAT(textsOf(source->attributes()), IsSupersetOf(TextPairs{{"producer_name", "samples"},
                                                                      {"licence", "none"},
                                                                      {"input x", "float32 (batch, 17)"},
                                                                      {"output y", "float32 (?, 2)"}}));
    const auto usersOf = [&](const char* name) { return textsOf(source->require(name, m_job)->attributes); };
    EXPECT_EQ(usersOf("outer"), (TextPairs{{"used by", "add_else (Add), add_then (Add)"}}));
    EXPECT_EQ(usersOf("If_0/then_branch/w"), (TextPairs{{"used by", "add_then (Add)"}}));
    EXPECT_EQ(usersOf("integers"), (TextPairs{{"used by", "fill (ConstantOfShape)"}}));
}

TEST_F(Onnx, IsListedWithoutItsValues) {
    const std::string zeros(MiB, '\0');
    const auto file = std::make_shared<CountingSource>(
        Bytes::from(modelOf(part(5, tensorOf("raw", bytesType, {MiB}, part(9, zeros))) +
                            part(5, tensorOf("floats", 1, {MiB / 4}, part(4, zeros))) +
                            part(5, tensorOf("varints", int64Type, {MiB}, part(7, zeros))))));
    EXPECT_EQ(openStoredFile({file, {}}, nullptr, {}, 0, m_job)->allArrays(m_job).size(), 3U);
    EXPECT_LT(file->bytesRead.load(), 128 * KiB);
}

TEST_F(Onnx, ShowsAWeightBeforeAnyNumberOfConstants) {
    std::string graph = part(5, tensorOf("weight", bytesType, {2, 2}, part(9, "abcd")));
    for (int i = 0; i < 300; ++i)
        graph += part(1, part(2, fmt::format("/c{}", i)) + part(4, "Constant") +
                             part(5, part(1, "value_int") + number(20, 2)));
    const SourcePtr source = open(modelOf(graph));
    EXPECT_EQ(source->firstUseful(m_job)->name, "weight");
    EXPECT_EQ(readWhole(*source->require("/c7", m_job)).textAt(0), "0");
}

TEST_F(Onnx, TakesRepeatedFieldsInAnyPieces) {
    const std::string pieces = part(7, "\1\2") + number(7, -3) + part(7, "") + part(7, varintOf(400));
    const SourcePtr source = open(modelOf(part(5, part(1, "\2\2") + tensorOf("w", int64Type, {}, pieces))));
    const Block values = readWhole(*source->require("w", m_job));
    EXPECT_EQ(values.shape, (Shape{2, 2}));
    EXPECT_THAT(std::vector(values.values<int64_t>().begin(), values.values<int64_t>().end()),
                ElementsAre(1, 2, -3, 400));
}

TEST_F(Onnx, SpoilsOnlyTheTensorThatIsDamaged) {
    EXPECT_THAT(errorIn(bytesType, {3}, part(9, "ab")),
                isError(Damaged, "2 bytes, but its type and shape need 3"));
    EXPECT_THAT(errorIn(1, {1}, ""), isError(Damaged, "it stores 0 bytes"));
    EXPECT_THAT(errorIn(int64Type, {2}, part(7, "\1\2\3")),
                isError(Damaged, "3 numbers, but its shape needs 2"));
    EXPECT_THAT(errorIn(int64Type, {2}, part(7, "\x81\1")), isError(Damaged, "1 number, but"));
    EXPECT_THAT(errorIn(int64Type, {2}, part(7, "\1\1\x81")), isError(Damaged, "part of another"));
    EXPECT_THAT(errorIn(int64Type, {2}, part(7, std::string(12, '\x81') + "\1\1")),
                isError(Damaged, "malformed"));
    EXPECT_THAT(errorIn(int64Type, {GiB}, part(7, "\1")), isError(Damaged, "cannot be"));
    EXPECT_THAT(errorIn(8, {2}, part(6, "a")), isError(Damaged, "1 string"));
    EXPECT_THAT(errorIn(bytesType, {-1}, ""), isError(Damaged, "negative"));
    EXPECT_THAT(errorIn(bytesType, {INT64_MAX, 4}, ""), isError(OverLimit));
    EXPECT_THAT(errorIn(99, {1}, part(9, "a")), isError(Unsupported, "data type 99"));
    EXPECT_THAT(errorIn(bytesType, {1}, part(3, "") + part(9, "a")), isError(Unsupported, "segment"));
    EXPECT_THAT(errorIn(bytesType, {1}, "\x4a\x7f"), isError(Damaged, "longer than its message"));
}

TEST_F(Onnx, ChecksSparseIndices) {
    const auto errorFor = [&](const Shape& shape, const std::string& indices) {
        return errorIn(part(15, part(1, tensorOf("w", bytesType, {2}, part(9, "ab"))) +
                                    part(2, tensorOf("", int64Type, shape, part(7, indices))) +
                                    part(3, "\2\3")));
    };
    EXPECT_THAT(errorFor({2}, "\1\6"), isError(Damaged, "entry 1 lies outside"));
    EXPECT_THAT(errorFor({2, 2}, "\0\3\1\1"s), isError(Damaged, "entry 0 lies outside"));
    EXPECT_THAT(errorFor({2}, "\1\1"), isError(Damaged, "do not rise"));
    EXPECT_THAT(errorFor({3}, "\1\2\3"), isError(Damaged, "do not fit"));
}

TEST_F(Onnx, FindsExternalDataOnlyInItsFolder) {
    m_scratch.write("in/data", "0123456789");
    const std::string outside = m_scratch.write("outside", "0123");
    std::filesystem::create_symlink(outside, m_scratch.path("in/link"));
    const auto errorFor = [&](const TextPairs& entries) {
        return errorIn(bytesType, {4}, externally(entries));
    };
    for (const std::string& location : {"../outside"s, outside, "sub/../../outside"s})
        EXPECT_THAT(errorFor({{"location", location}}), isError(Damaged, "lies outside the model's folder"));
    EXPECT_THAT(errorFor({{"location", "link"}}), isError(Unsupported, "is a link to outside"));
    EXPECT_THAT(errorFor({{"location", "gone"}}), isError(Damaged, "'gone', which is missing"));
    EXPECT_THAT(errorFor({}), isError(Damaged, "no location"));
    EXPECT_THAT(errorFor({{"location", "data"}, {"offset", "7"}}), isError(Truncated, "only 10 bytes"));
    EXPECT_THAT(errorFor({{"location", "data"}, {"offset", "-1"}}), isError(Damaged, "not a size"));
    EXPECT_THAT(errorFor({{"location", "data"}, {"length", "5"}}), isError(Damaged, "need 4"));

    const SourcePtr source = open(modelOf(
        part(5, tensorOf("w", bytesType, {4}, externally({{"location", "./data"}, {"offset", "6"}})))));
    EXPECT_EQ(readWhole(*source->require("w", m_job)).data.text(), "6789");
    EXPECT_THAT(onnxDataFilesOf(*source), ElementsAre("data"));
}

TEST_F(Onnx, OwnsItsDataFilesInAFolder) {
    // These values begin as a damaged file would.
    m_scratch.write("in/sub/weights.bin", "GGUF\3\0\0\0"s);
    m_scratch.write("in/shared.npy", readFile(fixture("npy/float32.npy")));
    open(modelOf(part(5, tensorOf("a", bytesType, {8}, externally({{"location", "sub/weights.bin"}}))) +
                 part(5, tensorOf("b", bytesType, {4}, externally({{"location", "shared.npy"}})))));
    const SourcePtr folder = openSource(m_scratch.path("in"), m_job);
    std::vector<std::string> names;
    for (const ArrayPtr& array : folder->allArrays(m_job))
        names.push_back(array->name);
    EXPECT_THAT(names, ElementsAre("model/a", "model/b", "shared"));
    EXPECT_THAT(folder->problems(m_job), testing::IsEmpty());
}

TEST_F(Onnx, FindsDataThatArrivesBeforeAReload) {
    open(modelOf(part(5, tensorOf("w", bytesType, {4}, externally({{"location", "data"}})))));
    KeptSources kept;
    const auto reloaded = [&] { return openSource(m_scratch.path("in"), m_job, Listed::Whole, &kept); };
    EXPECT_NE(reloaded()->onlyArray(m_job)->problem(), nullptr);
    m_scratch.write("in/data", "\1\2\3\4");
    for (int i = 0; i < 2; ++i) {
        const SourcePtr folder = reloaded();
        EXPECT_EQ(readWhole(*folder->onlyArray(m_job)).data.text(), "\1\2\3\4");
        EXPECT_THAT(folder->problems(m_job), testing::IsEmpty());
    }
}

TEST_F(Onnx, FollowsOnlyTheLinksOfACacheOverSsh) {
    const SshServer server;
    const std::string snapshot = "models--me--tiny/snapshots/abc/";
    const std::string model = m_scratch.write(
        snapshot + "model.onnx",
        modelOf(part(5, tensorOf("cached", bytesType, {4}, externally({{"location", "cached"}}))) +
                part(5, tensorOf("stray", bytesType, {4}, externally({{"location", "stray"}})))));
    std::filesystem::create_symlink(m_scratch.write("models--me--tiny/blobs/1", "abcd"),
                                    m_scratch.path(snapshot + "cached"));
    std::filesystem::create_symlink(m_scratch.write("outside", "efgh"), m_scratch.path(snapshot + "stray"));
    const SourcePtr source = openSource(server.address(model), m_job);
    EXPECT_EQ(readWhole(*source->require("cached", m_job)).data.text(), "abcd");
    EXPECT_THAT(errorOf([&] { readWhole(*source->require("stray", m_job)); }),
                isError(Unsupported, "is a link to outside"));
}

TEST_F(Onnx, ReportsDamageOutsideTensors) {
    const std::string whole = readFile(fixture("onnx/raw.onnx"));
    EXPECT_THAT(errorOf([&] { open(whole.substr(0, whole.size() / 2)); }), isError(Truncated, "cut short"));
    EXPECT_THAT(errorOf([&] { open(whole + "\0\0"s); }), isError(Damaged, "malformed"));
    EXPECT_THAT(open(modelOf(part(1, part(3, "n") + "\x2a\x7f")))->problems(m_job),
                ElementsAre(isError(Damaged, "node 'n'")));
}

TEST_F(Onnx, LimitsNesting) {
    const auto nested = [](int depth) {
        std::string graph = part(5, tensorOf("w", bytesType, {1}, part(9, "a")));
        while (depth-- > 0)
            graph = part(1, part(5, part(1, "body") + part(6, graph)));
        return modelOf(graph);
    };
    EXPECT_EQ(open(nested(limits::nesting))->onlyArray(m_job)->name, "w");
    EXPECT_THAT(errorOf([&] { open(nested(limits::nesting + 1)); }), isError(OverLimit, "128 levels"));
}

TEST_F(Onnx, LeavesOtherProtobufFilesAlone) {
    const std::string savedModel = number(1, 1) + part(2, part(1, part(4, "serve")));
    const std::string tensorFlowTensor = number(1, 1) + part(2, part(2, number(1, 1))) + part(4, "abcd");
    const std::string sentencePiece = part(1, part(1, "<unk>") + number(3, 2)) + part(1, part(1, "<s>"));
    const std::string shortTensor = tensorOf("w", bytesType, {3}, part(9, "ab"));
    for (const std::string& bytes :
         {savedModel, tensorFlowTensor, sentencePiece, shortTensor, "\n\nnotes\n"s})
        EXPECT_FALSE(
            onnxFormat.recognises({.file = {memorySource(Bytes::from(bytes))}, .head = bytes}, m_job));
}

} // namespace
} // namespace tg::test
