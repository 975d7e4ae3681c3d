#include "core/analysis/neighbours/similar.h"

#include "app/cli/coverage_report.h"
#include "app/cli/terminal.h"
#include "app/cli/vector_arguments.h"
#include "core/engine/cells.h"
#include "core/engine/missing_values.h"
#include "core/engine/pictures.h"
#include "core/samples/tokens/token_names.h"

namespace tg::cli {
namespace {

/// Nothing unless the rows are those of a vocabulary.
std::optional<Block> tokensOf(const Array& matrix, const Location& location, Job& job) {
    const ArrayPtr names = tokenNames(matrix, location, job);
    if (names && names->problem())
        printDiagnostic("warning: the rows have no names: " + names->problem()->message());
    if (!names || names->problem())
        return std::nullopt;
    return readWithValidity(*names, wholeBox(names->shape), job);
}

class FindSimilar final : public Command {
public:
    Description describe() const override {
        return {"similar", "List the samples that are nearest to one, exactly",
                "  tensorglass-cli similar eval.npz embedding --to 2905 --limit 5"};
    }

    void declare(Arguments& arguments) override {
        m_vectors.declare(arguments);
        arguments.optional("--to", "N", m_index, "The index of that sample");
        arguments.optional("--limit", "K", m_limit, "How many to list (default: 10)");
        arguments.optional("--metric", "NAME", m_metric, "cosine or l2 (default: cosine)");
        arguments.flag("--json", m_json,
                       R"(Print {"neighbours": [{"index", "distance", "name"}], "left_out"})");
    }

    ExitStatus run(Job& job) override {
        if (!m_index)
            fail(ErrorKind::Usage, "--to is required; see --help");
        if (m_limit.value_or(0) < 0)
            fail(ErrorKind::Usage, "--limit must be at least 0");
        const Metric metric = parseMetric(m_metric.value_or("cosine"));
        const Vectors vectors = m_vectors.vectors(job);
        const Similar similar = findSimilar(vectors, *m_index, metric, m_limit.value_or(10), job);
        std::vector<std::string> objects;
        std::vector<std::vector<std::string>> rows{{"index", "distance"}};
        const std::optional<Block> tokens = tokensOf(vectors.array(), m_vectors.source.location, job);
        if (tokens)
            rows[0].emplace_back("token");
        for (const auto& [distance, index] : similar.neighbours) {
            JsonMembers members{{"index", std::to_string(index)}, {"distance", jsonNumber(distance)}};
            rows.push_back({std::to_string(index), formatFloat(distance)});
            if (const PictureFiles* files = vectors.array().pictures(); files && files->paths) {
                rows.back().push_back(picturePath(*files, index, job));
                members.emplace_back("path", jsonString(rows.back().back()));
            }
            if (tokens) {
                const bool isPadding = tokens->isMissing(index);
                rows.back().push_back(isPadding ? "" : literalOf(tokens->stringAt(index)));
                members.emplace_back("name", isPadding ? "null" : jsonString(tokens->stringAt(index)));
            }
            objects.push_back(jsonObject(members));
        }
        if (m_json)
            printLine(jsonObject(
                {{"neighbours", jsonArray(objects)}, {"left_out", std::to_string(similar.leftOut)}}));
        else
            printTable(rows);
        printLeftOut(similar.leftOut, vectors);
        return conclude(Coverage::of(vectors.array()), Verdict::Figures);
    }

private:
    VectorArguments m_vectors;
    std::optional<int64_t> m_index;
    std::optional<int64_t> m_limit;
    std::optional<std::string> m_metric;
    bool m_json = false;
};

} // namespace

std::unique_ptr<Command> similarCommand() {
    return std::make_unique<FindSimilar>();
}

} // namespace tg::cli
