#include "core/text/json.h"

#include "core/base/limits.h"
#include "tests/core/cli/child.h"
#include "tests/core/matchers.h"
#include "tests/support/made.h"

#include <sys/prctl.h>
#include <sys/wait.h>

#include <cmath>
#include <filesystem>

namespace tg::test {
namespace {

using enum ErrorKind;

Json parsed(std::string_view text) {
    return Json::parse(text, "the text");
}

TEST(JsonReader, KeepsIntegersExact) {
    const Json::Items numbers =
        parsed("[-9223372036854775808, 18446744073709551615, 1180591620717411303424, 1.0]").list();
    EXPECT_EQ(numbers[0].integer(), INT64_MIN);
    EXPECT_EQ(numbers[1].unsignedInteger(), UINT64_MAX);
    EXPECT_THAT(errorOf([&] { numbers[1].integer(); }), isError(Damaged, "not a whole number"));
    EXPECT_EQ(numbers[2].kind(), Json::Kind::Integer);
    EXPECT_EQ(numbers[2].real(), 0x1p70);
    EXPECT_EQ(numbers[3].kind(), Json::Kind::Real);
}

TEST(JsonReader, TakesWhatPythonWrites) {
    const Json object = parsed(
        "\xef\xbb\xbf{\"a\": NaN , \"b\":\n-Infinity\n, \"\\u00e4\": \"\\ud83d\\ude00\", \"c\": true}\n");
    EXPECT_TRUE(std::isnan(object.at("a").real()));
    EXPECT_EQ(object.at("b").real(), -HUGE_VAL);
    EXPECT_EQ(object.at("ä").string(), "😀");
    EXPECT_EQ(object.boolAt("c"), true);
    EXPECT_EQ(object.boolAt("a"), std::nullopt);
    EXPECT_EQ(parsed(" Infinity ").real(), HUGE_VAL);
}

TEST(JsonReader, RefusesWhatIsNotJson) {
    for (const std::string_view text :
         {"",        " ",        "[",           "]",          "{",          "[[[[",     "[1,]",
          "[,1]",    "[1 2]",    "[1}",         "1, 2",       "1] [2",      "1]",       "{}{}",
          "{} x",    "01",       "-",           "1x",         "nul",        "truer",    "Nope",
          "\"a",     "\"\\x\"",  "\"\n\"",      "\"\xff\"",   "[1\"a\"]",   "[\"a\"1]", "{1: 2}",
          "{\"a\"}", "{\"a\":}", "{\"a\": 1,}", "{\"a\": [1", "[\"a\": 1]", "[1: 1]"})
        EXPECT_THAT(errorOf([&] { parsed(text); }), isError(Damaged, "the text is not JSON")) << text;
}

TEST(JsonReader, TakesAnObjectWithSpacesAfterItAsAnyOther) {
    const std::string spaces(200, ' ');
    EXPECT_EQ(Json::parse(R"({"a\"b": [1, {}], "c": null})" + spaces, "it").at("a\"b").minified(), "[1,{}]");
    for (const std::string text : {"{", "{}}", "{} {}", "{},", R"({"a":1,})", R"({"a":"})", R"({"a":[}})"})
        EXPECT_THROW(Json::parse(text + spaces, "it"), JsonSyntaxError) << text;
}

TEST(JsonReader, GivesBackValuesOfAnyLength) {
    for (int length = 0; length < 70; ++length) {
        const std::string word(length, 'w');
        const std::string text = fmt::format(R"({{"{0}": [["{0}"], {{}}, []], "z": null}})", word);
        EXPECT_EQ(parsed(text).written(), text);
        const Json inner = parsed(text).at(word).list()[0].detached();
        EXPECT_EQ(inner.key(), word);
        EXPECT_EQ(inner.list()[0].string(), word);
    }
}

TEST(JsonReader, TakesOnlyIntegersAsSizes) {
    EXPECT_EQ(parsed("[0, 7]").sizes(), (Shape{0, 7}));
    for (const std::string list : {"[-1]", "[\"1\"]", "[1.5]", "[[]]", "1"})
        EXPECT_THAT(errorOf([&] { parsed("{\"shape\": " + list + "}").at("shape").sizes(); }),
                    isError(Damaged, "'shape'"));
}

TEST(JsonAttributes, KeepTheirTypesAndTheirOrder) {
    Attributes attributes{{"first", ItemCount{1000, 2000}}};
    attributes.append(
        Attributes::ofMembers(parsed(R"({"scale": 1e-2, "fill": -9, "units": "7", "odd": [null]})")));
    attributes.emplace_back("last", true);
    EXPECT_EQ(textsOf(attributes), (TextPairs{{"first", "1,000 of 2,000"},
                                              {"scale", "1e-2"},
                                              {"fill", "-9"},
                                              {"units", "7"},
                                              {"odd", "[null]"},
                                              {"last", "True"}}));
    const auto at = [&](std::string_view name) { return attributes.find(name).value_or(AttributeValue()); };
    EXPECT_EQ(at("scale").real(), 0.01);
    EXPECT_EQ(at("fill").integer(), -9);
    EXPECT_EQ(at("units"), AttributeValue("7"));
    EXPECT_EQ(at("units").real(), std::nullopt);
    attributes.abbreviate(2);
    EXPECT_EQ(textsOf(attributes),
              (TextPairs{{"first", "1,000 of 2,000"}, {"scale", "1e-2"}, {"…", "and more"}}));
}

/// The most bytes that tensorglass-cli has in memory at once. A shell starts it and leaves, because a
/// process that is forked from this one would inherit our own peak.
int64_t peakOfCommand(const std::string& arguments) {
    const Outcome outcome =
        Child([&] {
            prctl(PR_SET_CHILD_SUBREAPER, 1);
            int status = std::system(fmt::format("'{}' {} &", program("tensorglass-cli"), arguments).c_str());
            rusage usage{};
            if (status != 0 || wait3(&status, 0, &usage) < 0 || status != 0)
                fail(Io, "the command failed");
            std::fputs(std::to_string(usage.ru_maxrss * KiB).c_str(), stderr);
        }).outcome();
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return std::atoll(outcome.err.c_str());
}

TEST(JsonAttributes, OfAnyShapeTakeUnderTenTimesTheirText) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    GTEST_SKIP() << "a sanitizer takes memory of its own";
#endif
    constexpr int textBytes = 25'000'000;
    const std::string nested = repeated("[", 100) + repeated("]", 100) + ",";
    for (const auto& [head, item, tail] :
         std::vector<std::array<std::string, 3>>{{"{\"a\":[", "0,", "0]}"},
                                                 {"{\"a\":[", "[],", "0]}"},
                                                 {"{\"a\":[", nested, "0]}"},
                                                 {"{\"a\":[", "\"\",", "0]}"},
                                                 {"{", "\"k\":0,", "\"k\":0}"},
                                                 {"{\"a\":\"", "ä", "\"}"}}) {
        const Scratch scratch;
        scratch.write(
            "store/.zarray",
            R"({"zarr_format": 2, "shape": [1], "chunks": [1], "dtype": "|u1", "compressor": null, "order": "C"})");
        scratch.write("store/.zattrs",
                      head + repeated(item, textBytes / static_cast<int>(item.size())) + tail);
        for (const std::string_view flags : {"", "--long", "--long --json"}) {
            const int64_t peak = peakOfCommand(
                fmt::format("ls '{}' {} > '{}'", scratch.path("store"), flags, scratch.path("out")));
            EXPECT_LT(peak, 10 * textBytes) << item << " " << flags;
            EXPECT_GT(peak, textBytes) << "it has not read the attributes";
            EXPECT_EQ(std::filesystem::file_size(scratch.path("out")) > textBytes / 2, !flags.empty())
                << item;
        }
    }
}

} // namespace
} // namespace tg::test
