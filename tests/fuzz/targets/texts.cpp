#include "tests/fuzz/targets/texts.h"

#include "core/analysis/derive/reshape.h"
#include "core/analysis/search/condition.h"
#include "core/engine/pictures.h"
#include "core/formats/open_stack.h"
#include "core/formats/python/shown_object.h"
#include "core/formats/stack/step_plan.h"
#include "core/samples/even_samples.h"
#include "core/samples/tokens/vocabulary.h"
#include "core/source/interpretation.h"
#include "core/source/records.h"
#include "core/text/json.h"
#include "core/text/text.h"
#include "tests/fuzz/targets/exploring.h"
#include "tests/fuzz/targets/notation.h"
#include "tests/fuzz/targets/opening.h"
#include "tests/support/files.h"
#include "tests/support/jobs.h"
#include "tests/support/made.h"

#include <sstream>

namespace tg::fuzz {
namespace {

int64_t successesOf(std::initializer_list<std::function<void()>> attempts) {
    return std::ranges::count_if(attempts, succeeds);
}

void visitJson(const Json& value) {
    successesOf({[&] { value.integer(); }, [&] { value.unsignedInteger(1, 16); }, [&] { value.real(); },
                 [&] { value.sizes(); }});
    for (const Json& item : value.items())
        visitJson(item);
}

} // namespace

int64_t runJson(std::string_view input) {
    return succeeds([&] {
        const Json document = Json::parse(input, "it");
        require(document.detached().written() == document.written(), "its copy differs");
        document.minified(40);
        visitJson(document);
    });
}

Seeds jsonSeeds() {
    return {"\xef\xbb\xbf{\"a\": [1, -0.5e-3, NaN, -Infinity], \"b\": {\"\": null, \"c\": true}}",
            R"(["\u00e9\ud83d\ude00\n", "o1f", "12", 123456789012345678901234567890, [[2, 3]]])"};
}

int64_t runValues(std::string_view input) {
    const std::string text(input);
    const auto lengths = [&] {
        require(elementCount(shapeOfCount(parseLengths(text), 784)) == 784, "a reshape changes the count");
    };
    const auto bytes = [&] { require(parseByteSize(text) >= 0, "a size is negative"); };
    return successesOf({lengths, bytes, [&] { Threshold::parse(text); }, [&] { parsePictureSize(text); },
                        [&] { parseItemType(text); }}) +
           ItemName::parse(text).has_value() + RecordName::parse(text).has_value();
}

Seeds valueSeeds() {
    return {"(-1, 28)", "28x28",    "1.5GiB",    "-1e-3",        "18446744073709551615",
            "224",      "bfloat16", "images[7]", "records/3/a/b"};
}

int64_t runTokenizer(std::string_view input) {
    const auto check = [](const Vocabulary& vocabulary) {
        require(vocabulary.tokens.empty() || vocabulary.tokens.begin()->first >= 0, "an id is negative");
        vocabulary.size();
    };
    return successesOf({[&] { check(parseTokenizerJson(input)); },
                        [&] { check(parseVocabJson(input, input)); }, [&] { check(parseVocabText(input)); }});
}

Seeds tokenizerSeeds() {
    return {R"({"added_tokens": [{"id": 3, "content": "<s>"}], "pre_tokenizer": {"type": "ByteLevel"},
                "model": {"type": "BPE", "vocab": {"a": 0, "Ġb": 1, "â": 2}}})",
            R"({"model": {"type": "Unigram", "vocab": [["▁a", -1.5], ["<0xE2>", 0]]}})",
            R"({"a": 0, "Ġthe": 1, "Ċ": 2})", "[PAD]\r\n##ing\n\xff\n"};
}

int64_t runStepNames(std::string_view input) {
    Bundle folder;
    std::istringstream lines{std::string(input)};
    for (std::string key; std::getline(lines, key);)
        folder.files.emplace_back(key, "");
    const StorePtr store = storeOf(StoreKind::Folder, folder);
    test::TestJob job(smallResources);
    stack::StepPlan plan;
    if (!succeeds([&] { plan = stack::planSteps(*store, job); }))
        return 0;
    succeeds([&] { stack::listLeftOut(*store, plan, job); });
    std::set<std::string> used;
    for (const stack::StepPlan::Step& step : plan.steps) {
        for (const std::string& key : step.keys)
            require(key.empty() || used.insert(key).second, "a file is in two steps");
    }
    return std::ssize(plan.steps);
}

Seeds stepNameSeeds() {
    return {"model_100.pt\nmodel_20.pt\noptimizer_20.pt\noptimizer_100.pt\nlast.pt\nlog.txt\n.model_3.pt.tmp",
            "checkpoint-5/model.safetensors\ncheckpoint-10/model.safetensors\ntmp-checkpoint-15/a.bin",
            "epoch=1-step=50-loss=0.25.ckpt\nepoch=2-step=100-loss=1e-3.ckpt", "a.npy\nb.npy.gz\n007.png"};
}

int64_t runStack(std::string_view input) {
    // No name of the input reaches the disk.
    const test::Scratch folder;
    for (int step = 0; const auto& [name, contents] : Bundle::parse(input).files)
        folder.write(fmt::format("step_{}.npz", step++ % 8), contents);
    return arraysReadOf([&](Job& job) { return openStack(folder.path(), job); });
}

Seeds stackSeeds() {
    const auto step = [](std::string_view dtype, std::string_view shape, int bytes) {
        return std::pair<std::string, std::string>(
            "step", test::npyFile(
                        fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({})}}", dtype, shape),
                        std::string(bytes, 'a')));
    };
    const auto tensors = [](std::string_view name) {
        const std::string header =
            fmt::format(R"({{"{}":{{"dtype":"F16","shape":[2],"data_offsets":[0,4]}}}})", name);
        return std::pair<std::string, std::string>("step", marked(Seal::Length64, header) + "abcd");
    };
    return {Bundle{"", {step("<f4", "2, 3", 24), step("<f4", "2, 3", 24)}}.spelt(),
            Bundle{"", {step("<f2", "2,", 4), step(">i4", "2,", 8), step("<f8", "3,", 24)}}.spelt(),
            Bundle{"", {step("<f2", "2,", 4), step(">i4", "2,", 8)}}.spelt(),
            Bundle{"", {tensors("a.w"), tensors("a.w")}}.spelt(),
            Bundle{"", {tensors("a.w"), tensors("a.b"), tensors("a.w")}}.spelt()};
}

int64_t runShown(std::string_view input) {
    const Bundle bundle = Bundle::parse(input);
    std::string memory = bundle.head;
    if (!bundle.files.empty())
        memory += bundle.files[0].second + littleEndian(bundle.files[0].second.size(), 8);
    return arraysReadOf([&](Job& job) { return openShownObject(Bytes::from(memory), job); });
}

Seeds shownSeeds() {
    std::string values;
    for (const uint64_t number : {0, 1, 3, 0, 1, 1, 2})
        values += littleEndian(number, 8);
    const auto numbers = [](std::string_view dtype, int count, int width) {
        return fmt::format(R"("dtype": "{}", "shape": [{}], "offset": 0, "strides": [{}])", dtype, count,
                           width);
    };
    const std::string offsets = fmt::format(R"("offsets": {{{}}})", numbers("int64", 3, 8));
    const std::string pair = numbers("uint8", 2, 8);
    const std::vector<std::string> entries{
        fmt::format(
            R"({0}, "classes": ["a", "b"], "validity": {{{1}}}, "unit": "m", "attributes": {{"k": [1]}},
                       "axes": [{{"name": "x", "coordinates": {{{0}}}}}])",
            pair, numbers("bool", 2, 8)),
        numbers("datetime64[s]", 2, 8) + R"(, "zone": "Europe/Paris")",
        R"("dtype": "string", "shape": [2], "text": [0, 3], "binary": true, "pictures": false, )" + offsets,
        fmt::format(R"("dtype": "uint8", "shape": [2], "items": {{{}}}, {})", numbers("uint8", 3, 1),
                    offsets),
        fmt::format(R"("dtype": "uint8", "shape": [2, 3], "entries": {{{}}},
                       "indices": {{"dtype": "int64", "shape": [2, 2], "offset": 24, "strides": [16, 8]}})",
                    pair)};
    Seeds seeds;
    const auto add = [&](const std::string& arrays, const std::string& tables) {
        const std::string description = fmt::format(
            R"({{"attributes": {{"": {{"a": 1}}}}, "arrays": [{}], "tables": [{}]}})", arrays, tables);
        seeds.push_back(Bundle{values, {{"description", description}}}.spelt());
    };
    for (const std::string& entry : entries) {
        const std::string named = R"({"name": "a", )" + entry + "}";
        add(named, "");
        add("", R"({"name": "t", "rows": 2, "columns": [)" + named + "]}");
    }
    return seeds;
}

} // namespace tg::fuzz
