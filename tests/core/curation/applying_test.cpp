#include "core/engine/slicer.h"
#include "core/samples/curation/applying.h"
#include "core/samples/curation/index_list.h"
#include "core/samples/export/corrected_classes.h"
#include "core/samples/predictions/predictions.h"
#include "tests/core/matchers.h"
#include "tests/support/columns.h"

namespace tg::test {
namespace {

ArrayPtr shared(Array array) {
    return std::make_shared<const Array>(std::move(array));
}

Dataset labelledBy(const ArrayPtr& labels, Job& job) {
    return loadClasses({{"all", shared({.name = "rows", .shape = labels->shape}), labels}}, job);
}

SampleEdit relabelling(const std::string& label, const std::string& array = "labels") {
    return {.labels = {{array, label}}};
}

TEST(Relabelling, ANewClassAmongNumbersGetsOneCodeInEverySplit) {
    TestJob job;
    Array labels = integersOf("labels", {0, 1, 1, 0});
    labels.categories = std::make_shared<const Categories>(Categories{{0, "cat"}, {1, "dog"}, {2, "eel"}});
    const Edits edits{{"rows", {{0, relabelling("hat")}, {1, relabelling("2")}, {2, relabelling("cat")}}},
                      {"others", {{0, relabelling("bag")}}}};
    const Dataset edited = relabelled(labelledBy(shared(labels), job), edits, job).value();
    const Array& corrected = *edited.splits[0].labels;
    const Block codes = readBox(corrected, wholeBox(corrected.shape), job);
    EXPECT_TRUE(std::ranges::equal(codes.values<int64_t>(), std::vector{4, 2, 0, 0}));
    EXPECT_EQ(corrected.categories->at(4), "hat");
    EXPECT_EQ(edited.classes[edited.splits[0].classOf[1]].caption(), "2 eel");
    EXPECT_FALSE(
        relabelled(labelledBy(shared(labels), job), {{"rows", {{0, relabelling("1", "coarse")}}}}, job));
}

std::vector<int64_t> codesOf(const Dataset& dataset, size_t split = 0) {
    std::vector<int64_t> codes;
    for (const int32_t place : dataset.splits[split].classOf)
        codes.push_back(dataset.classes[place].target);
    return codes;
}

SamplePair splitOf(const std::string& name, const std::vector<int64_t>& codes, Categories names) {
    Array labels = integersOf("labels", codes);
    labels.categories = std::make_shared<const Categories>(std::move(names));
    return {name, shared({.name = name, .shape = labels.shape}), shared(labels)};
}

TEST(Relabelling, ANewClassTakesNoCodeThatAListNamesOrAnotherSplitUses) {
    TestJob job;
    SamplePair rows{"all", shared({.name = "rows", .shape = {2}}), shared(integersOf("labels", {0, 1}))};
    rows.classNames = shared(stringsOf("class_names", {"cat", "dog", "bird"}));
    const Dataset stored = loadClasses({rows}, job);
    const Edits edits{{"rows", {{0, relabelling("fish")}, {1, relabelling("bird")}}}};
    EXPECT_THAT(codesOf(relabelled(stored, edits, job).value()), testing::ElementsAre(3, 2));
    const auto others = [&] { return classesOfEach({splitOf("test", {5}, {})}, job); };
    EXPECT_THAT(codesOf(relabelled(stored, edits, job, others).value()), testing::ElementsAre(6, 2));
}

TEST(Relabelling, ASplitWithoutLabelsTakesTheClassesOfTheOthers) {
    TestJob job;
    const Dataset stored = loadClasses({{"test", shared({.name = "rows", .shape = {3}})}}, job);
    const auto others = [&] {
        return classesOfEach({splitOf("train", {0, 1}, {{0, "cat"}, {1, "dog"}})}, job);
    };
    const Edits edits{
        {"rows", {{0, relabelling("1", "")}, {1, relabelling("cat", "")}, {2, relabelling("eel", "")}}}};
    const Dataset edited = relabelled(stored, edits, job, others).value();
    EXPECT_THAT(codesOf(edited), testing::ElementsAre(1, 0, 2));
    EXPECT_EQ(labelsNameOf(edited.splits[0]), "");
}

TEST(Relabelling, SplitsThatNumberTheirClassesDifferentlyAreRecodedByName) {
    TestJob job;
    const Dataset stored =
        loadClasses({splitOf("test", {0, 1, 2, 0}, {{0, "cat"}, {1, "fox"}, {2, "owl"}}),
                     splitOf("train", {0, 1, 2, 3, 0}, {{0, "cat"}, {1, "dog"}, {2, "fox"}, {3, "dog"}})},
                    job);
    const Edits edits{{"test", {{0, relabelling("dog")}, {3, relabelling("1")}}}};
    const Dataset joint = withSharedCodes(relabelled(stored, edits, job).value(), job);
    std::vector<std::string> names;
    for (const int32_t place : joint.splits[0].classOf)
        names.push_back(joint.classes[place].name);
    EXPECT_THAT(names, testing::ElementsAre("dog", "fox", "owl", "fox"));
    EXPECT_THAT(codesOf(joint, 1), testing::ElementsAre(0, 1, 2, 3, 0));
}

TEST(Relabelling, TheColumnsOfScoresKeepTheirClasses) {
    TestJob job;
    const ArrayPtr labels = shared(stringsOf("labels", {"cat", "dog"}));
    const Edits edits{{"rows", {{0, relabelling("kitten")}}}};
    const Dataset edited = relabelled(labelledBy(labels, job), edits, job).value();
    Predictions model = loadPredictions(
        labels, shared(numbersOf<float>("scores", DType::Float32, {1, 0, 0, 1}, {2, 2})), job);
    correctLabels(model, edited.splits[0], edited.classes, edits.at("rows"));
    EXPECT_EQ(model.classes[model.truth[0]].name, "kitten");
    EXPECT_EQ(model.classes[model.predicted[0]].name, "cat");
    EXPECT_EQ(model.columnOf, (std::vector{0, 1, Predictions::none}));
    EXPECT_FALSE(model.isMistake(1));
}

std::string pasted(std::string_view text) {
    const std::vector<SplitSize> splits{{"test", 2000}, {"train", 50}};
    const auto samples = attempt([&] { return parseIndexList(text, splits); });
    return samples ? indexListOf(*samples, splits) : samples.error().message();
}

TEST(IndexLists, AreReadAsTheirProgramsPrintThem) {
    for (const char* text :
         {"[12, 3, 4]", "12, 3, 4, 3", "(12,3,4,)", "{12, 3, 4}", "[12  3\n  4]", "[12.  3.  4.]",
          "array([12,  3,  4], dtype=int32)", "(array([12, 3, 4], shape=(3,)),)", "bad = [12, 3, 4]",
          "[np.int64(12), np.int64(3), np.int64(4)]", "Index([12, 3, 4], dtype='int64', name='a')",
          "tensor([[12],\n  [ 3],\n  [ 4]], device='cuda:0', dtype=torch.int32)",
          "index\r\n12\r\n3\r\n\r\n4\r\n", "1.200000000000000000e+01\n3.0e+00\n4.0e+00\n", "12\t3\t4",
          "--only=12,3-4,3-4", "['12', '3', '4']"})
        EXPECT_EQ(pasted(text), "[12, 3, 4]") << text;
    for (const char* text :
         {"train:1-2,7", R"({"train": [1, 2], "test": [7]})", "{'test': 7, 'train': (1, 2)}"})
        EXPECT_EQ(pasted(text), R"({"test": [7], "train": [1, 2]})") << text;
}

TEST(IndexLists, WhatMightShowOtherSamplesIsRefused) {
    for (const auto& [text, words] : std::vector<std::pair<std::string, std::string>>{
             {"array([0, 1, 2, ..., 7, 8, 9])", "cut short"},
             {"[1, 2000]", "no sample 2000, as the indices of 'test' are from 0 to 1999"},
             {"[-1]", "no sample -1"},
             {"train:40-50", "no sample 50"},
             {"valid:1", "no split 'valid'"},
             {"[1, 2", "brackets"},
             {"1]", "brackets"},
             {"[0.5]", "'0.5' is not an index"},
             {"[True, False]", "'True' is not an index"},
             {"7\n1,234", "more than one number"},
             {"0    12\n1    15\ndtype: int64", "more than one number"},
             {"range(0, 10)", "does not list"},
             {"[1e30]", "not an index"},
             {"['1", "never closed"},
             {" \n", "no index"}})
        EXPECT_THAT(pasted(text), testing::HasSubstr(words)) << text;
}

} // namespace
} // namespace tg::test
