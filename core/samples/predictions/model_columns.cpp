#include "core/samples/predictions/model_columns.h"

#include "core/analysis/derive/reshape.h"
#include "core/samples/table/roles.h"

namespace tg {
namespace {

std::shared_ptr<const Categories> namesOfClasses(const Predictions& predictions) {
    Categories names;
    for (const SampleClass& each : predictions.classes) {
        if (each.name != each.label)
            names[each.target] = each.name;
    }
    return names.empty() ? nullptr : std::make_shared<const Categories>(std::move(names));
}

/// Of the same kind as the labels, so that the two can be compared.
ArrayPtr predictedClasses(const Predictions& predictions) {
    const Shape shape{std::ssize(predictions.predicted)};
    const bool areWords = !std::ranges::all_of(predictions.classes, &SampleClass::isNumber);
    Block present = Block::allocate(DType::Bool, shape);
    Block codes = Block::allocate(DType::Int64, shape);
    std::vector<std::string_view> words(areWords ? shape[0] : 0);
    for (size_t i = 0; i < predictions.predicted.size(); ++i) {
        const int32_t place = predictions.predicted[i];
        present.writable<uint8_t>()[i] = place == Predictions::none ? 0 : 1;
        codes.writable<int64_t>()[i] = place == Predictions::none ? 0 : predictions.classes[place].target;
        if (areWords && place != Predictions::none)
            words[i] = predictions.classes[place].label;
    }
    Array classes = *arrayOf("predicted classes", areWords ? Block::ofStrings(shape, words) : codes);
    if (std::ranges::count(predictions.predicted, Predictions::none) > 0)
        classes.validity = arrayOf(classes.name, present);
    classes.categories = namesOfClasses(predictions);
    return std::make_shared<const Array>(std::move(classes));
}

ArrayPtr mistakesOf(const Predictions& predictions) {
    Block marks = Block::allocate(DType::Bool, {std::ssize(predictions.truth)});
    Block present = Block::allocate(DType::Bool, marks.shape);
    for (size_t i = 0; i < predictions.truth.size(); ++i) {
        marks.writable<uint8_t>()[i] = predictions.isMistake(static_cast<int64_t>(i)) ? 1 : 0;
        present.writable<uint8_t>()[i] =
            std::min(predictions.truth[i], predictions.predicted[i]) == Predictions::none ? 0 : 1;
    }
    Array mistakes = *arrayOf("mistakes", marks);
    if (std::ranges::count(present.values<uint8_t>(), 0) > 0)
        mistakes.validity = arrayOf(mistakes.name, present);
    return std::make_shared<const Array>(std::move(mistakes));
}

} // namespace

ModelColumns addModelColumns(SampleTable& table, const std::string& column, const Predictions& predictions,
                             Job& job) {
    ModelColumns model{.predicted = column};
    const auto keepLargest = [&](const Vectors::Run& run) {
        for (int64_t i = 0; i < run.count; ++i)
            model.confidences[run.first + i] = static_cast<float>(std::ranges::max(run.at(i)));
    };
    if (predictions.scores) {
        model.confidences.resize(table.count);
        predictions.scores->forEachRun(job, keepLargest);
        Block values = Block::allocate(DType::Float32, {table.count});
        std::ranges::copy(model.confidences, values.writable<float>().begin());
        model.predicted = table.add({"pred", "predicted"}, predictedClasses(predictions));
        model.confidence = table.add({"confidence", "probability"}, arrayOf("confidences", values));
    } else {
        ArrayPtr& own = std::ranges::find(table.columns, column, &SampleTable::Column::name)->values;
        if (!own->categories && dtypeKind(own->dtype) <= DTypeKind::Unsigned) {
            Array named = *own;
            named.categories = namesOfClasses(predictions);
            own = std::make_shared<const Array>(std::move(named));
        }
        if (const SampleTable::Column* stated = guessConfidence(table)) {
            model.confidence = stated->name;
            model.confidences.resize(table.count);
            Vectors(reshaped(stated->values, {table.count, 1})).forEachRun(job, keepLargest);
        }
    }
    model.mistake = table.add({"mistake"}, mistakesOf(predictions));
    return model;
}

} // namespace tg
