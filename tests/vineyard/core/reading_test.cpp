#include "tests/support/cli.h"
#include "tests/vineyard/core/store_test.h"

namespace tg::test {
namespace {

class Reading : public EitherWayTest {
protected:
    void expectSameAsNumpy(const std::string& expression) {
        server().run("put(c, 'x', " + expression + ")");
        EXPECT_EQ(misreadOf(*array("x"), numpy(expression), 3), "") << expression;
    }
};
RUN_EITHER_WAY(Reading);

TEST_P(Reading, EveryTypeThatPythonWrites) {
    for (const char* type :
         {"i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16", ">i4", ">f8"})
        expectSameAsNumpy(
            fmt::format("np.frombuffer(np.random.default_rng(1).bytes(480), '{}').reshape(2, 3, -1)", type));
    expectSameAsNumpy("np.arange(12).reshape(3, 4) % 3 == 0");
}

TEST_P(Reading, ScalarsEmptyTensorsAndOtherOrders) {
    for (const char* expression : {"np.array(2.5)", "np.zeros((0, 3))", "np.arange(24).reshape(2, 3, 4).T",
                                   "np.arange(24).reshape(4, 6)[::2, 1:]"})
        expectSameAsNumpy(expression);
}

TEST_P(Reading, Strings) {
    for (const char* expression :
         {"np.array(['a', '', 'é😀'])", "np.array([['a', 'bé'], ['', 'ccc']])",
          "np.array([b'a', b'\\xff\\x01'])", "np.array('one')", "np.array([], 'U1')", "np.array(['', ''])"})
        expectSameAsNumpy(expression);
}

TEST_P(Reading, StringsOfManyRunsInAnyShapeFromAnOffset) {
    server().run(R"(
import pyarrow as pa
words = np.array([str(i) * (i % 7) * 40 for i in range(6005)])
strings = c.put(pa.array(words, pa.large_string())[5:])
handmade(c, 'x', 'vineyard::Tensor<std::string>', shape_='[2,3,1000]', partition_index_='[-1,-1]', buffer_=strings))");
    const ArrayPtr strings = array("x");
    EXPECT_EQ(differenceBetween(readWhole(*strings), numpy("words[5:].reshape(2, 3, 1000)")), "");
}

TEST_P(Reading, MissingStringsAreEmptyAndSaidToBe) {
    server().run("put(c, 'x', np.array(['a', None, 'c'], object))");
    EXPECT_EQ(misreadOf(*array("x"), numpy("['a', '', 'c']")), "");
    EXPECT_THAT(runCli({"ls", location()}).err,
                HasSubstr("array 'x': its missing strings (1) read as empty"));
    server().run("put(c, 'y', np.array(['a', '', 'c'], object))");
    EXPECT_EQ(runCli({"diff", location(), location(), "x", "y"}).status, 2);
    EXPECT_EQ(runCli({"find", location(), "--nan"}).status, 2);
}

TEST_P(Reading, TheFirstRowsOfAnotherTensorShareItsBlob) {
    server().run("whole = put(c, 'whole', np.arange(8)); part = put(c, 'part', c.get(whole)[:3])\n"
                 "assert c.get_meta(part)['buffer_'].id == c.get_meta(whole)['buffer_'].id");
    const SourcePtr source = open();
    EXPECT_EQ(misreadOf(*source->require("part", job), numpy("np.arange(3)")), "");
    EXPECT_EQ(misreadOf(*source->require("whole", job), numpy("np.arange(8)")), "");
}

TEST_P(Reading, TheCommandLineNeedsOnlyTheAddress) {
    server().run("put(c, 'x', np.arange(6, dtype='i2').reshape(2, 3))");
    EXPECT_THAT(
        runCli({"ls", location(), "--json"}).out,
        HasSubstr(R"({"format": "vineyard", "arrays": [{"name": "x", "dtype": "int16", "shape": [2, 3])"));
    EXPECT_EQ(runCli({"show", location(), "--slice=1, ::-1"}).out, "[5 4 3]\n");
    EXPECT_THAT(runCli({"stats", location(), "--json"}).out, HasSubstr(R"("min": 0, "max": 5, "mean": 2.5)"));
}

struct Spelling {
    const char* argument;
    const char* valueType; ///< Rust gives none.
    const char* numpyType;
};

TEST_F(StoreTest, TypesAsTheCppAndRustClientsSpellThem) {
    const std::vector<Spelling> spellings{{"signed char", "undefined", "i1"},
                                          {"unsigned char", "undefined", "u1"},
                                          {"short", "undefined", "i2"},
                                          {"short int", "undefined", "i2"},
                                          {"unsigned short", "undefined", "u2"},
                                          {"short unsigned int", "undefined", "u2"},
                                          {"bool", "undefined", "?"},
                                          {"int", "int32", "i4"},
                                          {"uint", "uint32", "u4"},
                                          {"int64", "int64", "i8"},
                                          {"uint64", "uint64", "u8"},
                                          {"float", "float", "f4"},
                                          {"double", "double", "f8"},
                                          {" T = short int", "undefined", "i2"},
                                          {"torch.float16", "torch.float16", "f2"},
                                          {"int8", "", "i1"},
                                          {"uint8", "", "u1"},
                                          {"int16", "", "i2"},
                                          {"uint16", "", "u2"},
                                          {"int", "", "i4"},
                                          {"uint", "", "u4"},
                                          {"int64", "", "i8"},
                                          {"uint64", "", "u8"},
                                          {"float", "", "f4"},
                                          {"double", "", "f8"}};
    for (const auto [argument, valueType, numpyType] : spellings) {
        server().run(fmt::format(
            "values = np.arange(-2, 4).astype('{}').reshape(2, 3)\n"
            "handmade(c, 'x', '{}vineyard::Tensor<{}>', shape_='[2,3]', buffer_=values.tobytes(){})",
            numpyType, argument[0] == ' ' ? " T = " : "", argument,
            valueType[0] != '\0' ? fmt::format(", value_type_='{}'", valueType) : ""));
        EXPECT_EQ(differenceBetween(readWhole(*array("x")), numpy("values")), "") << argument;
    }
}

} // namespace
} // namespace tg::test
