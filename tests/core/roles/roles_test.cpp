#include "core/samples/table/roles.h"

#include <gtest/gtest.h>

namespace tg::test {
namespace {

struct Form {
    std::string name;
    DType dtype;
    int64_t width = 0;
};

SampleTable tableOfForms(const std::vector<Form>& forms) {
    SampleTable table{.count = 5};
    for (const auto& [name, dtype, width] : forms) {
        const Shape shape = width > 0 ? Shape{5, width} : Shape{5};
        table.columns.push_back(
            {name, std::make_shared<const Array>(Array{.name = name, .dtype = dtype, .shape = shape})});
    }
    return table;
}

std::string labelsAmong(const std::vector<Form>& forms) {
    const SampleTable table = tableOfForms(forms);
    const SampleTable::Column* guess = guessLabels(table);
    return guess ? guess->name : "";
}

std::string predictionsAmong(const std::vector<Form>& forms, int64_t classes = 3) {
    const SampleTable table = tableOfForms(forms);
    const SampleTable::Column* guess = guessPredictions(table, classes);
    return guess ? guess->name : "";
}

TEST(Roles, LabelsAreNeitherPredictionsNorMeasurements) {
    EXPECT_EQ(labelsAmong({{"predicted_label", DType::Int64}, {"class", DType::String}}), "class");
    EXPECT_EQ(labelsAmong({{"category", DType::String}, {"Label", DType::Float64}}), "Label");
    EXPECT_EQ(labelsAmong({{"x", DType::Float64}, {"y", DType::Float64}, {"subclassed", DType::Bool}}), "");
    EXPECT_EQ(labelsAmong({{"y_pred", DType::Int64}, {"y_true", DType::Int64}}), "y_true");
}

TEST(Roles, ScoresForEachClassComeBeforeClasses) {
    EXPECT_EQ(predictionsAmong({{"pred", DType::Int64}, {"logits", DType::Float32, 3}}), "logits");
    EXPECT_EQ(predictionsAmong({{"pred_prob", DType::Float32}, {"pred", DType::String}}), "pred");
    EXPECT_EQ(predictionsAmong({{"scores", DType::Float32, 2}, {"embedding", DType::Float32, 3}}), "");
}

TEST(Roles, ALoneScoreIsAPredictionOnlyByItsNameAndForTwoClasses) {
    EXPECT_EQ(predictionsAmong({{"score", DType::Float32}, {"confidence", DType::Float32}}, 2), "");
    EXPECT_EQ(predictionsAmong({{"pred_proba", DType::Float32}}, 2), "pred_proba");
    EXPECT_EQ(predictionsAmong({{"pred_proba", DType::Float32}}, 3), "");
}

TEST(Roles, AnEmbeddingComesBeforeOtherVectors) {
    const SampleTable table = tableOfForms({{"logits", DType::Float32, 3},
                                            {"box", DType::Int32, 4},
                                            {"loss", DType::Float32},
                                            {"clip_emb", DType::Float16, 8}});
    EXPECT_EQ(embeddingsOf(table), (std::vector<std::string>{"clip_emb", "box", "logits"}));
}

} // namespace
} // namespace tg::test
