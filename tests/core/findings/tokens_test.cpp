#include "core/samples/tokens/token_names.h"
#include "core/samples/tokens/vocabulary.h"
#include "tests/core/matchers.h"
#include "tests/support/files.h"

namespace tg::test {
namespace {

using Tokens = std::map<int64_t, std::string>;

TEST(Tokens, BytesAreShownAsTheirText) {
    EXPECT_EQ(parseTokenizerJson(R"({"decoder": {"type": "Sequence", "decoders": [{"type": "ByteLevel"}]},
        "added_tokens": [{"id": 7, "content": "<é>"}],
        "model": {"vocab": {"Ġthe": 1, "Ċ": 0, "cafÃ©": 2, "ĠâĢ": 3, "ÂŃ": 4, "ġ": 5}}})")
                  .tokens,
              (Tokens{{0, "\n"},
                      {1, " the"},
                      {2, "café"},
                      {3, " <0xE2><0x80>"},
                      {4, "\u00AD"},
                      {5, "\x7F"},
                      {7, "<é>"}}));
    EXPECT_EQ(parseVocabJson(R"({"Ġ": 0, "Ċ": 1, "Ġa": 2})", R"({"<pad>": 3})").tokens,
              (Tokens{{0, " "}, {1, "\n"}, {2, " a"}, {3, "<pad>"}}));
}

TEST(Tokens, OtherVocabulariesKeepTheirLetters) {
    EXPECT_EQ(parseTokenizerJson(R"({"model": {"vocab": [["▁é", -1.5], ["Ġ", -2]]}})").tokens,
              (Tokens{{0, " é"}, {1, "Ġ"}}));
    EXPECT_EQ(parseVocabJson(R"({"Ġ": 0, "Ċ": 1, "▁a": 2, "▁": 3})", "").tokens,
              (Tokens{{0, "Ġ"}, {1, "Ċ"}, {2, " a"}, {3, " "}}));
    EXPECT_EQ(parseVocabText("a\r\n\n##é\n").tokens, (Tokens{{0, "a"}, {1, ""}, {2, "##é"}}));
}

TEST(Tokens, BadVocabulariesAreRefused) {
    for (const char* text :
         {"", "[]", R"({"model": {"vocab": 3}})", R"({"model": {"vocab": [[]]}})",
          R"({"model": {"vocab": {"a": -1}}})", R"({"model": {"vocab": {}}, "added_tokens": [1]})"})
        EXPECT_THAT(errorOf([&] { parseTokenizerJson(text); }), isError(ErrorKind::Damaged)) << text;
    EXPECT_THAT(errorOf([] { parseVocabJson(R"({"a": 9000000000000})", ""); }),
                isError(ErrorKind::OverLimit));
    EXPECT_THAT(errorOf([] { parseVocabJson("[0]", ""); }), isError(ErrorKind::Damaged, "vocab.json"));
}

TEST(Tokens, OnlyALikelyMatrixGetsThem) {
    const Scratch scratch;
    const std::string model = scratch.write("model.bin", "weights");
    TestJob job;
    const auto namesOf = [&](const char* name, int64_t rows) {
        return tokenNames({.name = name, .dtype = DType::Float32, .shape = {rows, 8}}, model, job);
    };
    EXPECT_FALSE(namesOf("wte.weight", 1024));
    scratch.write("vocab.txt", std::string(1024, '\n'));
    for (const char* name :
         {"transformer.wte.weight", "model.embed_tokens.weight", "token_embd.weight", "output.weight"}) {
        EXPECT_TRUE(namesOf(name, 1024) && namesOf(name, 1088)->validity) << name;
        EXPECT_FALSE(namesOf(name, 1023) || namesOf(name, 2048)) << name;
    }
    for (const char* name :
         {"wpe.weight", "embeddings.position_embeddings.weight", "blk.0.attn_output.weight"})
        EXPECT_FALSE(namesOf(name, 1024)) << name;
    scratch.write("vocab.txt", std::string(1025, '\n'));
    EXPECT_TRUE(namesOf("data", 1025));
    EXPECT_FALSE(namesOf("data", 1026));
    scratch.write("tokenizer.json", "{");
    EXPECT_THAT(namesOf("wte.weight", 1025)->problem()->message(), testing::HasSubstr("tokenizer.json"));
}

} // namespace
} // namespace tg::test
