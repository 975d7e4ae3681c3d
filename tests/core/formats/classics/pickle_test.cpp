// What the reader suite does not compare, and pickles that no library writes.
#include "core/engine/slicer.h"
#include "core/formats/format.h"
#include "core/formats/open_source.h"
#include "core/formats/support/table_listing.h"
#include "tests/core/matchers.h"
#include "tests/support/files.h"
#include "tests/support/made.h"

#include <QtEndian>

namespace tg::test {
namespace {

using enum ErrorKind;
using namespace std::string_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

std::string withLength(char opcode, std::string_view content) {
    const auto length = qToLittleEndian(static_cast<uint32_t>(content.size()));
    return opcode + std::string(reinterpret_cast<const char*>(&length), 4) + std::string(content);
}

/// A NumPy array of uint8, whose bytes are what `opcodes` make.
std::string byteArray(int64_t count, const std::string& opcodes) {
    return fmt::format("cnumpy.core.multiarray\n_reconstruct\n)R(K\1I{}\n\x85"
                       "cnumpy\ndtype\nU\2u1\x85R\x89{}tb",
                       count, opcodes);
}

std::string inLatin1(std::string_view text) {
    return "c_codecs\nencode\n" + withLength('X', text) + withLength('X', "latin1") + "\x86R";
}

class Pickles : public testing::Test {
protected:
    SourcePtr open(const std::string& content, const std::string& name = "a.pkl") {
        return openStoredFile({memorySource(Bytes::from(content)), {}}, nullptr, name, 0, m_job);
    }
    SourcePtr openOpcodes(const std::string& opcodes) { return open("\x80\2" + opcodes + "."); }
    Error errorIn(const std::string& opcodes) {
        return errorOf([&] { readWhole(*openOpcodes(opcodes)->onlyArray(m_job)); });
    }

    TestJob m_job;
};

TEST_F(Pickles, LeaveTheirArraysInTheFile) {
    const std::string values = std::string(4'000'000, 'a') + "z";
    for (const std::string& bytes : {withLength('B', values), withLength('T', values), inLatin1(values)}) {
        const auto file = std::make_shared<CountingSource>(
            Bytes::from("\x80\2" + byteArray(std::ssize(values), bytes) + "."));
        const ArrayPtr array = openStoredFile({file, {}}, nullptr, {}, 0, m_job)->onlyArray(m_job);
        EXPECT_LT(file->bytesRead, 100 * KiB);
        EXPECT_EQ(readBox(*array, {{3'999'999, 1, 2}}, m_job).data.text(), "az");
    }
}

TEST_F(Pickles, NoticeBytesThatAreMisspelt) {
    const std::string wide = repeated("\xc3\xbf", 9000);
    EXPECT_EQ(readWhole(*openOpcodes(byteArray(9001, inLatin1("a" + wide)))->onlyArray(m_job)).data.text(),
              "a" + std::string(9000, '\xff'));
    EXPECT_THAT(errorIn(byteArray(9001, inLatin1(wide))), isError(Damaged, "9001 bytes"));
    EXPECT_THAT(errorIn(byteArray(9001, inLatin1(wide + "ab"))), isError(Damaged, "9001 bytes"));
    EXPECT_THAT(errorIn(byteArray(9001, inLatin1(wide + "\xc4\x80"))), isError(Damaged, "Latin-1"));
}

TEST_F(Pickles, OfProtocolZeroHaveEscapes) {
    const Block strings = readWhole(
        *open("(lp0\nS'a\\x41\\101\\n\\''\np1\naV\xe4\\u20ac\\U0001f642\np2\nag1\na.", "")->onlyArray(m_job));
    EXPECT_EQ(strings.stringAt(0), "aAA\n'");
    EXPECT_EQ(strings.stringAt(1), "ä€🙂");
    EXPECT_EQ(strings.stringAt(2), "aAA\n'");
    for (const char* line : {"S'a\n", "S'\\x4'\n", "V\\u12\n", "F1.x\n", "I\n", "gx\n"})
        EXPECT_THAT(errorIn(line), isError(Damaged, "misspelt")) << line;
}

TEST_F(Pickles, WithoutASignatureNeedAUsualStartOrName) {
    EXPECT_EQ(open("I7\n.")->attributes().find("value"), AttributeValue(7));
    for (const std::string& other : {"I7\n."s, "(a note)\n"s, "\x80\2\0\0\0\0\0\0"s})
        EXPECT_THAT(errorOf([&] { open(other, "a"); }), isError(Unrecognised));
    EXPECT_THAT(errorOf([&] { open("version https://git-lfs"); }), isError(Unrecognised, "LFS"));
    EXPECT_THAT(errorOf([&] { open("\x80\4\x95", "a"); }), isError(Truncated, "the pickle"));
    EXPECT_THAT(errorOf([&] { open("ZF0x1f   "); }), isError(Unsupported, "joblib before 0.10"));
}

TEST_F(Pickles, ReportWhatFollowsThem) {
    const SourcePtr source = open("\x80\2]K\1a.\x80\2" + byteArray(1, "C\1a"));
    EXPECT_EQ(source->onlyArray(m_job)->name, "data");
    EXPECT_THAT(source->problems(m_job), ElementsAre(isError(Truncated, "what follows offset 7")));
}

TEST_F(Pickles, CallNothing) {
    const Scratch scratch;
    const SourcePtr source = open("cos\nsystem\n(S'touch " + scratch.path("made") + "'\ntR.");
    EXPECT_THAT(textsOf(source->attributes()),
                ElementsAre(Pair("value", testing::StartsWith("os.system('touch"))));
    EXPECT_FALSE(std::filesystem::exists(scratch.path("made")));
}

TEST_F(Pickles, AreBoundedHoweverTheyNestAndShare) {
    EXPECT_THAT(errorIn("N" + repeated("\x85", 200'000)), isError(OverLimit, "128"));
    EXPECT_THAT(openOpcodes("]\x94h\0a"s)->allArrays(m_job), IsEmpty());
    const auto shared = [](int times) { return repeated("2", times - 1) + "l"; };
    // A terabyte of text, if each were a copy.
    const ArrayPtr strings =
        openOpcodes("(" + withLength('X', std::string(MiB, 's')) + shared(1'000'000))->onlyArray(m_job);
    EXPECT_EQ(readBox(*strings, {Range::only(999'999)}, m_job).data.size(), MiB);
    EXPECT_THAT(errorIn("((U\1s" + shared(10'000) + shared(10'000)),
                isError(OverLimit, "64,000,000 objects"));
    const SourcePtr doubled = openOpcodes("(U\1s" + shared(17) + repeated("2\x86", 100));
    EXPECT_THAT(doubled->warnings(m_job), ElementsAre(isError(OverLimit, "only under its first name")));
}

TEST_F(Pickles, OfADataFrameAreOneTable) {
    const SourcePtr source = openSource(fixture("pickle/frame.pkl"), m_job);
    EXPECT_EQ(wholeTableOf(*source, m_job)->shape, (Shape{3, 22}));
    EXPECT_EQ(source->require("paris", m_job)->timeZone, "Europe/Paris");
    EXPECT_THAT(*source->require("kind", m_job)->categories, ElementsAre(Pair(0, "cat"), Pair(1, "dog")));
}

TEST_F(Pickles, GiveNoScriptThatWouldLoadThem) {
    for (const char* name : {"pickle/tensor.pkl", "objects/objects.npz", "joblib/plain.joblib"}) {
        for (const ArrayPtr& array : openSource(fixture(name), m_job)->allArrays(m_job))
            EXPECT_FALSE(array->origin.recipe) << array->name;
    }
}

TEST_F(Pickles, ThatAreCutSpoilOnlyTheirArrayOfObjects) {
    const SourcePtr source =
        open(npyFile("{'descr': '|O', 'fortran_order': False, 'shape': (2,)}", "\x80\2]"));
    EXPECT_EQ(source->onlyArray(m_job)->shape, Shape{2});
    EXPECT_THAT(errorOf([&] { readWhole(*source->onlyArray(m_job)); }), isError(Truncated, "the pickle"));
}

} // namespace
} // namespace tg::test
