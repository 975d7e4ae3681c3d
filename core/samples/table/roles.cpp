#include "core/samples/table/roles.h"

#include "core/analysis/neighbours/vectors.h"
#include "core/formats/support/table_listing.h"
#include "core/samples/samples.h"

#include <QRegularExpression>

namespace tg {
namespace {

/// Whether one of `words` is a whole word of the column's name.
bool isCalled(const SampleTable::Column& column, const QRegularExpression& words) {
    return QString::fromStdString(column.name).contains(words);
}

QRegularExpression wordsOf(const char* choices) {
    return QRegularExpression(QStringLiteral("(^|[-_./ ])(%1)($|[-_./ ])").arg(QLatin1String(choices)),
                              QRegularExpression::CaseInsensitiveOption);
}

const QRegularExpression& predictionWords() {
    static const QRegularExpression words = wordsOf("preds?|predictions?|predicted|y_?hat|ypred|guess");
    return words;
}

const QRegularExpression& scoreWords() {
    static const QRegularExpression words =
        wordsOf("logits?|probs?|probas?|probability|probabilities|scores?|softmax|outputs?|confidence|conf");
    return words;
}

bool holdsFractions(const Array& column) {
    return dtypeKind(column.dtype) == DTypeKind::Float;
}

/// The first of those with the highest rank, if that is above 0.
const SampleTable::Column* likeliest(const SampleTable& table, const auto& rankOf) {
    const auto best = std::ranges::max_element(table.columns, {}, rankOf);
    return best != table.columns.end() && rankOf(*best) > 0 ? &*best : nullptr;
}

} // namespace

std::string splitOfRows(const Array& array) {
    return array.table() && array.name != wholeTable ? array.name : "all";
}

const SampleTable::Column* guessLabels(const SampleTable& table) {
    static const QRegularExpression surest(QStringLiteral("(^|/)(labels?|y_?true|ground_?truth)$"),
                                           QRegularExpression::CaseInsensitiveOption);
    static const QRegularExpression likely = wordsOf("labels?|class|targets?|category|species|y");
    return likeliest(table, [](const SampleTable::Column& column) {
        const Array& values = *column.values;
        if (!mayBeLabels(values) || sampleValues(values) != 1 || isCalled(column, predictionWords()) ||
            dtypeKind(values.dtype) == DTypeKind::Time || values.isBinary)
            return 0;
        // Floats under any other name are more often measured than counted.
        return isCalled(column, surest) ? 2 : isCalled(column, likely) && !holdsFractions(values) ? 1 : 0;
    });
}

bool mayBePredictions(const Array& column) {
    return mayBeLabels(column) && !column.isBinary && dtypeKind(column.dtype) != DTypeKind::Time;
}

const SampleTable::Column* guessPredictions(const SampleTable& table, int64_t classes) {
    return likeliest(table, [&](const SampleTable::Column& column) {
        const Array& values = *column.values;
        if (!mayBePredictions(values) ||
            (table.pair && (column.values == table.pair->labels || column.values == table.pair->images)))
            return 0;
        const bool isPrediction = isCalled(column, predictionWords());
        const bool isScore = isCalled(column, scoreWords());
        if (sampleValues(values) > 1)
            return holdsFractions(values) && sampleValues(values) >= classes && (isPrediction || isScore) ? 4
                                                                                                          : 0;
        // A lone score may as well be the confidence in a class that another column has.
        if (isPrediction && !isScore)
            return holdsFractions(values) ? 2 : 3;
        return isPrediction && classes == 2 ? 1 : 0;
    });
}

const SampleTable::Column* guessConfidence(const SampleTable& table) {
    static const QRegularExpression usual = wordsOf("confidence|conf");
    return likeliest(table, [](const SampleTable::Column& column) {
        const Array& values = *column.values;
        return mayBeLabels(values) && sampleValues(values) == 1 && holdsFractions(values) &&
                       isCalled(column, usual)
                   ? 1
                   : 0;
    });
}

std::vector<std::string> embeddingsOf(const SampleTable& table) {
    static const QRegularExpression usual =
        wordsOf("embs?|embeds?|embeddings?|features?|feats?|vectors?|latents?|hidden|repr|umap|t-?sne");
    std::vector<std::pair<int, std::string>> ranked;
    for (const SampleTable::Column& column : table.columns) {
        const Array& values = *column.values;
        if (!Vectors::suits(values) || (!values.pictures() && sampleValues(values) < 2))
            continue;
        const bool areImages = table.pair && column.values == table.pair->images;
        const bool isModels = isCalled(column, scoreWords()) || isCalled(column, predictionWords());
        ranked.emplace_back(isCalled(column, usual) ? 0 : areImages ? 1 : isModels ? 3 : 2, column.name);
    }
    std::ranges::stable_sort(ranked, {}, &std::pair<int, std::string>::first);
    std::vector<std::string> names;
    std::ranges::transform(ranked, std::back_inserter(names), &std::pair<int, std::string>::second);
    return names;
}

} // namespace tg
