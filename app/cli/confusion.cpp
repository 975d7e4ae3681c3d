#include "core/samples/predictions/confusion.h"
#include "core/samples/predictions/score_columns.h"

#include "app/cli/coverage_report.h"
#include "app/cli/source_arguments.h"
#include "app/cli/table_arguments.h"
#include "app/cli/terminal.h"

#include <cmath>

namespace tg::cli {
namespace {

JsonMembers confusionAsJson(const Confusion& confusion, const std::vector<SampleClass>& classes) {
    const auto listOf = [&](const std::function<std::string(size_t)>& itemAt) {
        std::vector<std::string> items(classes.size());
        for (size_t place = 0; place < items.size(); ++place)
            items[place] = itemAt(place);
        return jsonArray(items);
    };
    return {{"classes", listOf([&](size_t i) {
                 return classes[i].isNumber ? classes[i].label : jsonString(classes[i].label);
             })},
            {"matrix", listOf([&](size_t i) { return formatIndex(confusion.wholeRow(i)); })},
            {"accuracy", jsonNumber(confusion.accuracy())},
            {"names", listOf([&](size_t i) { return jsonString(classes[i].name); })},
            {"precision", listOf([&](size_t i) { return jsonNumber(confusion.precision(i)); })},
            {"recall", listOf([&](size_t i) { return jsonNumber(confusion.recall(i)); })},
            {"left_out", std::to_string(confusion.leftOut)}};
}

void printMatrix(const Confusion& confusion, const std::vector<SampleClass>& classes) {
    constexpr size_t widest = 30;
    const auto share = [](double value) { return std::isnan(value) ? "-" : fmt::format("{:.4f}", value); };
    std::vector<std::vector<std::string>> rows{{"true class", "samples", "precision", "recall"}};
    for (size_t place = 0; place < classes.size(); ++place) {
        rows.push_back({classes[place].caption(), formatCount(confusion.support[place]),
                        share(confusion.precision(place)), share(confusion.recall(place))});
        if (classes.size() > widest)
            continue;
        rows.front().push_back("as " + classes[place].label);
        for (const int64_t count : confusion.wholeRow(place))
            rows.back().push_back(formatCount(count));
    }
    printTable(rows);
    if (classes.size() > widest)
        printLine("(--json has the matrix)");
    printLine("Accuracy: " + share(confusion.accuracy()));
    if (confusion.leftOut > 0)
        printLine("Left out for lack of a label or a prediction: " +
                  formatCount(confusion.leftOut, "sample"));
}

class ConfusionMatrix final : public Command {
public:
    Description describe() const override {
        return {"confusion", "Count each true class against each predicted one, with precision and recall",
                "  tensorglass-cli confusion mnist/ --split test --with eval.npz --predictions logits"};
    }

    void declare(Arguments& arguments) override {
        m_source.declare(arguments);
        m_table.declare(arguments);
        arguments.optional("--labels", "COLUMN", m_labels,
                           "The true classes (default: the dataset's labels)");
        arguments.required("--predictions", "COLUMN", m_predictions,
                           "Predicted classes, or a score for each class");
        arguments.flag("--json", m_json,
                       R"(Print {"classes", "matrix", "accuracy", "names", "precision", "recall"})");
    }

    ExitStatus run(Job& job) override {
        const auto [table, coverage] = m_table.load(m_source.open(job), m_source.location, job);
        const Predictions predictions =
            loadPredictions(labelsIn(table, m_labels), predictionsNamed(table, m_predictions).values, job,
                            table.pair ? table.pair->classNames : nullptr);
        const Confusion confusion = confusionOf(predictions);
        if (m_json) {
            JsonMembers members = confusionAsJson(confusion, predictions.classes);
            std::ranges::copy(membersOf({coverage.unread}), std::back_inserter(members));
            printLine(jsonObject(members));
        } else {
            printMatrix(confusion, predictions.classes);
        }
        return conclude(coverage, Verdict::Figures);
    }

private:
    SourceArguments m_source;
    TableArguments m_table;
    std::optional<std::string> m_labels;
    std::string m_predictions;
    bool m_json = false;
};

} // namespace

std::unique_ptr<Command> confusionCommand() {
    return std::make_unique<ConfusionMatrix>();
}

} // namespace tg::cli
