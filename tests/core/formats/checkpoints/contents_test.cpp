// What a checkpoint holds besides values, which the reader suite compares, and pickles that no library
// writes.
#include "core/formats/format.h"
#include "core/formats/open_source.h"
#include "core/io/bytes/file_source.h"
#include "tests/core/matchers.h"
#include "tests/support/files.h"
#include "tests/support/made.h"

namespace tg::test {
namespace {

using enum ErrorKind;
using namespace std::string_literals;
using testing::IsSupersetOf;

std::string repeated(std::string_view text, int times) {
    std::string all;
    while (times-- > 0)
        all += text;
    return all;
}

std::string pickled(std::string_view text) {
    return fmt::format("\x8c{}{}", static_cast<char>(text.size()), text);
}

/// One float32 in the storage "0".
const std::string tensor = "ctorch._utils\n_rebuild_tensor\n((" + pickled("storage") +
                           "ctorch\nFloatStorage\n" + pickled("0") + pickled("cpu") + "K\1NtQK\0))tR"s;

class Checkpoint : public testing::Test {
protected:
    SourcePtr open(const std::string& name) { return openSource(fixture(name), m_job); }

    /// A legacy file around `opcodes`.
    SourcePtr openPickle(const std::string& opcodes) {
        const std::string file = "\x80\2\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19.M\xe9\3.}." +
                                 opcodes + ".]" + pickled("0") + "a.\1\0\0\0\0\0\0\0\0\0\x80\x3f"s;
        return openStoredFile({memorySource(Bytes::from(file)), {}}, nullptr, {}, 0, m_job);
    }
    Error errorIn(const std::string& opcodes) {
        return errorOf([&] { openPickle(opcodes); });
    }
    std::string codeFor(const SourcePtr& source, const std::string& name) {
        const Origin origin = source->require(name, m_job)->origin;
        return origin.recipe ? origin.key : "none";
    }

    TestJob m_job;
};

TEST_F(Checkpoint, OpensWhenItsZipWasUnpacked) {
    const Scratch scratch;
    const std::string file = fixture("pytorch/training.ckpt");
    const StorePtr zip = zipStore(openFile(file), m_job);
    for (const std::string& key : zip->keys(m_job))
        scratch.write(key.substr(key.find('/') + 1),
                      zip->readWhole(key, MiB, m_job).value_or(Bytes()).text());
    const std::string name = "state_dict/conv.bias";
    EXPECT_EQ(differenceBetween(readWhole(scratch.path(), name), readWhole(file, name)), "");
    scratch.write("data/mine.npy", readFile(fixture("npy/rank1.npy")));
    EXPECT_EQ(openSource(scratch.path(), m_job)->format(), "folder");
}

TEST_F(Checkpoint, HasItsScalarsAsAttributes) {
    for (const char* name : {"pytorch/training.ckpt", "pytorch/training_legacy.ckpt"}) {
        const SourcePtr source = open(name);
        EXPECT_THAT(textsOf(source->attributes()),
                    IsSupersetOf(TextPairs{{"epoch", "7"},
                                           {"hyper_parameters/rate", "0.1"},
                                           {"hyper_parameters/device", "torch.device('cpu')"},
                                           {"hyper_parameters/seed", "18446744073709551616"},
                                           {"optimizer_states/0/param_groups/0/lr", "0.25"}}));
        EXPECT_THAT(textsOf(source->attributesOf("optimizer_states/0", m_job)),
                    IsSupersetOf(TextPairs{{"param_groups/0/betas", "(0.9, 0.999)"},
                                           {"param_groups/0/amsgrad", "False"}}));
    }
}

TEST_F(Checkpoint, HasItsGgufMetadataAsAttributes) {
    for (const char* name : {"gguf/plain.gguf", "gguf/big_endian.gguf"}) {
        const TextPairs attributes = textsOf(open(name)->attributes());
        EXPECT_THAT(attributes, IsSupersetOf(TextPairs{{"general.architecture", "llama"},
                                                       {"epsilon", "1e-05"},
                                                       {"large", "18446744073709551615"},
                                                       {"small", "-3"},
                                                       {"flag", "true"},
                                                       {"nested", "[[1, 2], [3]]"}}));
        EXPECT_THAT(attributes,
                    testing::Contains(testing::Pair("tokens", testing::EndsWith("'t15', …] (20 items)"))));
    }
}

TEST_F(Checkpoint, KeepsTheTypesOfItsAttributes) {
    const Attributes pickledOnes = open("pytorch/training.ckpt")->attributes();
    EXPECT_EQ(pickledOnes.find("epoch"), AttributeValue(7));
    EXPECT_EQ(pickledOnes.find("optimizer_states/0/param_groups/0/lr"), AttributeValue(0.25));
    EXPECT_NE(pickledOnes.find("hyper_parameters/rate").value_or(0).block(), nullptr) << "a NumPy scalar";
    const Attributes gguf = open("gguf/big_endian.gguf")->attributes();
    EXPECT_EQ(gguf.find("large"), AttributeValue(UINT64_MAX));
    EXPECT_EQ(gguf.find("epsilon").value_or(0).real(), double{1e-5F});
}

TEST_F(Checkpoint, KnowsThePythonThatLeadsToATensor) {
    EXPECT_EQ(codeFor(open("pytorch/training.ckpt"), "optimizer_states/0/state/1/exp_avg"),
              "['optimizer_states'][0]['state'][1]['exp_avg']");
    EXPECT_EQ(codeFor(open("pytorch/module.pth"), "head.0.bias"),
              "._modules['head']._modules['0']._parameters['bias']");
    EXPECT_EQ(codeFor(open("pytorch/lone.pt"), "data"), "");
    const std::string key = "']\n\\ä🙂";
    EXPECT_EQ(codeFor(openPickle("}" + pickled(key) + tensor + "s"), key), R"(['\']\x0a\\\xe4\U0001f642'])");
    EXPECT_EQ(codeFor(openPickle("cm\nC\n)\x81}" + pickled("if") + tensor + "sb"), "if"), ".__dict__['if']");
}

TEST_F(Checkpoint, OfTorchScriptHasAStateDictsNames) {
    const std::string module = "c__torch__.net\nNet\n)\x81}";
    EXPECT_EQ(
        codeFor(openPickle(module + pickled("fc") + module + pickled("bias") + tensor + "sbsb"), "fc.bias"),
        ".fc.bias");
}

TEST_F(Checkpoint, NamesKeysThatAreObjects) {
    const SourcePtr source = openPickle("}(cm\nSplit\nK\7\x85R" + tensor + tensor + tensor + "u");
    EXPECT_EQ(codeFor(source, "m.Split(7)"), "none");
    EXPECT_EQ(codeFor(source, "#1"), "none");
    EXPECT_EQ(source->require("#1", m_job)->origin.key, "");
}

TEST_F(Checkpoint, CallsNothing) {
    const Scratch scratch;
    const SourcePtr source =
        openPickle("(cos\nsystem\n" + pickled("touch " + scratch.path("made")) + "\x85R" + tensor + "l");
    EXPECT_EQ(readWhole(*source->onlyArray(m_job)).textAt(0), "1.0");
    EXPECT_THAT(textsOf(source->attributes()),
                testing::ElementsAre(testing::Pair("0", testing::StartsWith("os.system('touch"))));
    EXPECT_THAT(errorOf([&] { readFile(scratch.path("made")); }).message(),
                testing::Not("nothing was thrown"));
}

TEST_F(Checkpoint, EndsACycle) {
    EXPECT_EQ(openPickle("]\x94(h\0"s + tensor + "h\0e"s)->onlyArray(m_job)->name, "1");
    EXPECT_THAT(openPickle("]\x94h\0a"s)->allArrays(m_job), testing::IsEmpty());
}

TEST_F(Checkpoint, ListsSharedContainersUnderEachNameWithinALimit) {
    const std::string doubling = "2\x86";
    EXPECT_EQ(openPickle(tensor + repeated(doubling, 5))->allArrays(m_job).size(), 32U);
    const SourcePtr many = openPickle(tensor + repeated(doubling, 100));
    EXPECT_EQ(many->allArrays(m_job).size(), 2U);
    EXPECT_THAT(many->warnings(m_job), testing::ElementsAre(isError(OverLimit, "only under its first name")));
    EXPECT_THAT(openPickle("N" + repeated(doubling, 100))->allArrays(m_job), testing::IsEmpty());
}

TEST_F(Checkpoint, MakesAnArrayOfSharedRowsWithinALimit) {
    const auto rows = [](int count) { return repeated("2", count - 1) + "l"; };
    EXPECT_EQ(readWhole(*openPickle("((K\7" + rows(500) + rows(400))->onlyArray(m_job)).shape,
              (Shape{400, 500}));
    const SourcePtr huge = openPickle("(((K\7" + rows(1000) + rows(1000) + rows(1000));
    EXPECT_THAT(errorOf([&] { readWhole(*huge->onlyArray(m_job)); }), isError(OverLimit, "shared lists"));
}

TEST_F(Checkpoint, OpensPicklesInsidePicklesWithinALimit) {
    const auto inside = [](int levels) {
        std::string opcodes = "(" + repeated("M\1\1", 30) + "l";
        while (levels-- > 0)
            opcodes = fmt::format("C{}\x80\2{}.", static_cast<char>(opcodes.size() + 3), opcodes);
        return opcodes;
    };
    EXPECT_EQ(readWhole(*openPickle(inside(4))->onlyArray(m_job)).textAt(29), "257");
    EXPECT_THAT(errorOf([&] { readWhole(*openPickle(inside(5))->onlyArray(m_job)); }),
                isError(OverLimit, "inside each other"));
}

TEST_F(Checkpoint, BeyondALimitNamesIt) {
    EXPECT_EQ(openPickle(tensor + repeated("\x85", 128))->allArrays(m_job).size(), 1U);
    EXPECT_THAT(errorIn(tensor + repeated("\x85", 129)), isError(OverLimit, "128"));
    EXPECT_THAT(errorIn("N" + repeated("\x85", 200'000)), isError(OverLimit, "128"));
    const std::string longKey = "X\0\0\x10\0"s + std::string(MiB, 'k');
    EXPECT_THAT(errorIn("}" + longKey + "(}NNs" + repeated("2", 500) + "ls"), isError(OverLimit, "256 MiB"));
    const SourcePtr wrapped =
        openPickle(repeated("ctorch._utils\n_rebuild_parameter\n", 50) + tensor + repeated("\x85R", 50));
    EXPECT_THAT(errorOf([&] { readWhole(*wrapped->onlyArray(m_job)); }), isError(OverLimit, "wrapped"));
}

TEST_F(Checkpoint, WithADamagedPickleSaysWhere) {
    for (const auto& [opcodes, words] : TextPairs{{"\xff", "before offset 22: the opcode 0xff"},
                                                  {"Na", "a value is missing"},
                                                  {"Nt", "a mark is missing"},
                                                  {"h\7", "has not stored"},
                                                  {")Na", "cannot hold them"},
                                                  {"}(Nu", "cannot hold them"},
                                                  {"Nr\xff\xff\xff\x7f", "cannot have reached"},
                                                  {"NNR", "not a tuple"}})
        EXPECT_THAT(errorIn(opcodes), isError(Damaged, words));
    EXPECT_THAT(errorIn("\x8e\xff\xff\xff\xff\xff\xff\xff\xff"), isError(Truncated, "the pickle"));
}

TEST_F(Checkpoint, IsListedFromItsHeaderAlone) {
    const std::string header = R"({"a":{"dtype":"U8","shape":[9000000],"data_offsets":[0,9000000]}})";
    const std::string safetensors = static_cast<char>(header.size()) + std::string(7, '\0') + header;
    for (const std::string& start : {safetensors, readFile(fixture("gguf/quantised.gguf")),
                                     readFile(fixture("pytorch/training_legacy.ckpt"))}) {
        const auto file = std::make_shared<CountingSource>(Bytes::from(start + std::string(9'000'000, '\0')));
        EXPECT_FALSE(openStoredFile({file, {}}, nullptr, {}, 0, m_job)->allArrays(m_job).empty());
        EXPECT_LT(file->bytesRead, 100 * KiB);
        EXPECT_LE(file->reads, 4);
    }
}

} // namespace
} // namespace tg::test
