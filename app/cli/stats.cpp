#include "app/cli/source_arguments.h"
#include "app/cli/terminal.h"
#include "core/analysis/statistics.h"
#include "core/array/json_text.h"

namespace tg::cli {
namespace {

/// Both forms of output have these columns; a missing number is "null".
Fields figuresOf(const Statistics& statistics, DType dtype, bool forJson) {
    // In JSON a float32 is widened, so that a reader of doubles gets the very value.
    DType printed = forJson && dtypeKind(dtype) == DTypeKind::Float ? DType::Float64 : dtype;
    if (forJson && dtypeKind(dtype) == DTypeKind::Time)
        printed = DType::Int64;
    const auto ifAny = [&](const std::string& text) { return statistics.finite > 0 ? text : "null"; };
    return {{"count", std::to_string(statistics.count)},
            {"nan", std::to_string(statistics.nan)},
            {"inf", std::to_string(statistics.inf)},
            {"zeros", std::to_string(statistics.zeros)},
            {"min", ifAny(formatExtreme(statistics.min, printed))},
            {"max", ifAny(formatExtreme(statistics.max, printed))},
            {"mean", ifAny(jsonNumber(statistics.mean()))},
            {"std", ifAny(jsonNumber(statistics.standardDeviation()))}};
}

class Stats final : public Command {
public:
    Description describe() const override {
        return {"stats", "Count NaN, Inf and zeros, and give the finite values' min, max, mean and std",
                "  tensorglass-cli stats model.hpt          (every array)\n"
                "  tensorglass-cli stats huge.npy --slice=::10 --memory 128MiB --json"};
    }

    void declare(Arguments& arguments) override {
        m_source.declare(arguments);
        m_slice.declare(arguments);
        arguments.flag(
            "--json", m_json,
            R"(Print {"arrays": [{"name", "count", "nan", "inf", "zeros", "min", "max", "mean", "std"}]})");
    }

    ExitStatus run(Job& job) override {
        const SourcePtr source = m_source.open(job);
        const std::vector<ArrayPtr> arrays =
            m_slice.name ? std::vector{m_slice.array(*source, job)} : source->allArrays(job);
        int64_t values = 0;
        for (const ArrayPtr& array : arrays)
            values = checkedAdd(values, array->problem() ? 0 : elementCount(m_slice.sliceOf(*array).shape()));
        job.expect(values);

        std::optional<Error> firstFailure;
        for (const ArrayPtr& array : arrays) {
            const auto statistics =
                attempt([&] { return computeStatistics(*array, m_slice.sliceOf(*array).box, job); });
            job.checkCancelled();
            if (!statistics && arrays.size() == 1)
                throw statistics.error();
            // One bad array does not hide the others, and one of a kind that we do not read is no failure.
            if (!statistics && !firstFailure && statistics.error().kind() != ErrorKind::Unsupported)
                firstFailure = statistics.error();
            report(*array, statistics);
        }
        if (m_json)
            printLine(jsonObject({{"arrays", jsonArray(m_objects)}}));
        else
            printTable(m_rows);
        if (firstFailure)
            throw *firstFailure;
        warnOfProblems(*source, job);
        return ExitStatus::Success;
    }

private:
    void report(const Array& array, const Result<Statistics>& statistics) {
        Fields figures = figuresOf(statistics ? *statistics : Statistics{}, array.dtype, m_json);
        std::vector<std::string> row{array.name};
        for (auto& [key, text] : figures) {
            text = statistics ? text : "null";
            row.push_back(text == "null" ? "-" : text);
        }
        figures.insert(figures.begin(), {"name", jsonString(array.name)});
        if (!statistics) {
            figures.emplace_back("error", jsonString(statistics.error().message()));
            row.push_back(statistics.error().message());
        }
        m_objects.push_back(jsonObject(figures));
        m_rows.push_back(std::move(row));
    }

    SourceArguments m_source;
    SliceArguments m_slice;
    bool m_json = false;
    std::vector<std::string> m_objects;
    std::vector<std::vector<std::string>> m_rows{
        {"name", "count", "nan", "inf", "zeros", "min", "max", "mean", "std"}};
};

} // namespace

std::unique_ptr<Command> statsCommand() {
    return std::make_unique<Stats>();
}

} // namespace tg::cli
