#include "app/cli/coverage_report.h"
#include "app/cli/source_arguments.h"
#include "app/cli/terminal.h"
#include "core/analysis/diff/comparison_csv.h"
#include "core/analysis/pairing/value_pairs.h"
#include "core/formats/open_source.h"
#include "core/io/bytes/files_read.h"
#include "core/io/output/output_file.h"
#include "core/io/output/protected_files.h"
#include "core/source/interpretation.h"
#include "core/text/json_text.h"
#include "core/text/text.h"

#include <QString>

#include <cmath>

namespace tg::cli {
namespace {

std::string pairAsJson(const ArrayPair& pair, const Comparison& comparison) {
    const std::optional<Difference>& found = comparison.difference;
    const bool hasFigures = found && found->finite > 0;
    const std::string largest = maxAbsoluteText(pair, comparison);
    JsonMembers members{{"name", jsonString(pair.name)},
                        {"status", jsonString(statusName(comparison.status))},
                        {"differing", found ? std::to_string(found->differing) : "null"},
                        {"max_abs", hasFigures && largest != "inf" ? largest : "null"},
                        {"cosine", jsonNumber(found ? found->cosine() : NAN)},
                        {"max_rel", jsonNumber(hasFigures ? static_cast<double>(found->maxRelative) : NAN)},
                        {"nonfinite", found ? std::to_string(found->nonFinite) : "null"}};
    for (const auto& [key, array] : {std::pair("a", pair.a), std::pair("b", pair.b)})
        members.emplace_back(key, !array ? "null"
                                         : jsonObject({{"name", jsonString(array->name)},
                                                       {"dtype", jsonString(array->typeName())},
                                                       {"shape", formatIndex(array->shape)}}));
    members.emplace_back("rmse", jsonNumber(found ? found->rmse() : NAN));
    members.emplace_back("relative_l2", jsonNumber(found ? found->relativeL2() : NAN));
    members.emplace_back("paired_by", pair.a && pair.b ? jsonString(pair.pairedBy()) : "null");
    if (pair.isTransposed())
        members.emplace_back("transposed", formatIndex(pair.transposition()));
    if (!pair.whyUnpaired.empty())
        members.emplace_back("why_unpaired", jsonString(pair.whyUnpaired));
    if (comparison.error)
        members.emplace_back("error", jsonString(comparison.error->message()));
    return jsonObject(members);
}

std::vector<std::string> pairAsRow(const ArrayPair& pair, const Comparison& comparison) {
    std::vector<std::string> row{pair.name, std::string(statusName(comparison.status))};
    row.resize(8, "-");
    if (const std::optional<Difference>& found = comparison.difference) {
        row[2] = fmt::format("{} of {}", found->differing, elementCount(pair.a->shape));
        if (found->finite > 0) {
            row[3] = maxAbsoluteText(pair, comparison);
            row[4] = fmt::format("{:.6g}", static_cast<double>(found->maxRelative));
            row[6] = fmt::format("{:.6g}", found->rmse());
        }
        if (!std::isnan(found->relativeL2()))
            row[7] = fmt::format("{:.6g}", found->relativeL2());
        if (!std::isnan(found->cosine()))
            row[5] = formatFloat(found->cosine());
    }
    if (std::string remark = remarkOn(pair, comparison); !remark.empty())
        row.push_back(std::move(remark));
    return row;
}

/// The line is there to be pasted into a shell, and the name in it comes from a file.
std::string shellWord(std::string_view text) {
    std::string word;
    for (const char c : text)
        word += c == '\'' ? R"('\'')" : std::string(1, c);
    return inQuotes(word);
}

class Diff final : public Command {
public:
    Description describe() const override {
        return {"diff", "Compare two sources array by array (exit status 1 if they differ)",
                "  tensorglass-cli diff before.safetensors after.pt --ignore-prefix module.\n"
                "  tensorglass-cli diff ours.npy theirs.npy --atol 1e-6 --rtol 1e-3 --json\n"
                "  tensorglass-cli diff model.safetensors model.onnx -o differences.csv\n"
                "  tensorglass-cli diff model.pt model.pt wte.weight lm_head.weight"};
    }

    void declare(Arguments& arguments) override {
        arguments.required("A", "", m_a.location, "A source: a file, a folder or an address");
        arguments.required("B", "", m_b, "The source to compare it with, in any format");
        arguments.optional("ARRAY", "", m_nameA, "Compare only this array");
        arguments.optional("ARRAY_B", "", m_nameB, "Its name in B, if that is another");
        arguments.optional("--atol", "X", m_absolute,
                           "Values differ if |a - b| > atol + rtol * |b| (default: 0)");
        arguments.optional("--rtol", "X", m_relative, "See --atol (default: 0)");
        arguments.repeated("--ignore-prefix", "TEXT", m_prefixes,
                           "Pair names that are equal without it, on either side");
        arguments.flag("--by-name", m_isByName,
                       "Neither pair renamed arrays by their values, nor transpose any");
        arguments.optional("-o,--output", "OUT.csv", m_output, "Also write the table to this file");
        m_a.declareInterpretation(arguments);
        arguments.flag(
            "--json", m_json,
            R"(Print {"arrays": [{"name", "status", "differing", "max_abs", "cosine", "rmse", ...}]})");
    }

    ExitStatus run(Job& job) override {
        const Tolerance tolerance{m_absolute.value_or(0), m_relative.value_or(0)};
        validateTolerance(tolerance);
        if (m_output && !QString::fromStdString(*m_output).endsWith(".csv", Qt::CaseInsensitive))
            fail(ErrorKind::Usage, "the table is written as CSV, so its name must end in .csv");
        FilesRead files;
        const FilesRead::Recorder recorder(files, job);
        const auto [a, b] = openBoth(job);
        const ArrayPair named = m_nameA ? namedPair(*a, *b, job) : ArrayPair();
        std::vector<ArrayPair> pairs =
            m_nameA ? pairColumns(named)
                    : pairByName(comparedArrays(*a, *b, job), comparedArrays(*b, *a, job), m_prefixes);
        const std::unique_ptr<OutputFile> table = beginTable(job);
        const PrefixSuggestion suggestion = m_json ? PrefixSuggestion() : suggestPrefixes(pairs, m_prefixes);
        if (!m_isByName) {
            alignPairs(pairs, tolerance, job);
            pairByValues(pairs, job);
        }

        DiffTally tally;
        Coverage coverage;
        std::vector<std::string> objects;
        std::vector<std::vector<std::string>> rows{
            {"name", "status", "differing", "max_abs", "max_rel", "cosine", "rmse", "relative_l2"}};
        comparePairs(pairs, tolerance, job, [&](size_t number, const Comparison& comparison) {
            tally.add(pairs[number], comparison);
            for (const ArrayPtr& side : {pairs[number].a, pairs[number].b}) {
                if (side)
                    printNotes(*side);
            }
            if (comparison.error)
                coverage.unread.push_back({pairs[number].name, *comparison.error});
            if (table)
                table->write(comparisonCsvLine(pairs[number], comparison) + '\n');
            if (m_json)
                objects.push_back(pairAsJson(pairs[number], comparison));
            else
                rows.push_back(pairAsRow(pairs[number], comparison));
        });
        files.requireSameBytes(job);
        const size_t unreadPairs = coverage.unread.size();
        coverage.add(m_nameA ? Coverage::of(*named.a) : Coverage::of(*a, job), "A");
        coverage.add(m_nameA ? Coverage::of(*named.b) : Coverage::of(*b, job), "B");
        if (table) {
            for (const Unread& unread : std::span(coverage.unread).subspan(unreadPairs))
                table->write(comparisonCsvLine(unread.error) + '\n');
            job.checkCancelled();
            table->commit();
        }
        if (m_json) {
            JsonMembers members = membersOf(coverage);
            members.emplace(members.begin(), "arrays", jsonArray(objects));
            printLine(jsonObject(members));
        } else {
            printTable(rows);
            printPassedOver(coverage);
            printLine(tally.text() + (coverage.isWhole() ? "" : "; not everything was read"));
            suggest(suggestion);
        }
        printWarnings(*a, job);
        printWarnings(*b, job);
        return conclude(coverage, tally.anyDiffer() ? Verdict::Found : Verdict::AllClear);
    }

private:
    /// Untyped bytes are often compared with an array that has its type, so a dtype need fit only one side.
    std::pair<SourcePtr, SourcePtr> openBoth(Job& job) const {
        const Interpretation wanted = m_a.interpretation();
        std::array sources{m_a.openUninterpreted(m_a.location, job), m_a.openUninterpreted(m_b, job)};
        std::vector<Error> misfits;
        for (SourcePtr& source : sources) {
            const auto typed = attempt([&] { return interpretedSource(source, wanted, job); });
            if (!typed)
                misfits.push_back(typed.error());
            source = typed ? *typed : interpretedSource(source, {wanted.isRaw}, job);
        }
        if (misfits.size() == sources.size())
            throw misfits.front();
        return {sources[0], sources[1]};
    }

    ArrayPair namedPair(const Source& a, const Source& b, Job& job) const {
        const std::string name = m_nameA.value_or("");
        return {name, within("A", [&] { return counterpartIn(a, name, m_prefixes, job); }), within("B", [&] {
                    return m_nameB ? b.require(*m_nameB, job) : counterpartIn(b, name, m_prefixes, job);
                })};
    }

    /// Null if none is wanted.
    std::unique_ptr<OutputFile> beginTable(Job& job) const {
        if (!m_output)
            return nullptr;
        auto table = std::make_unique<OutputFile>(*m_output);
        requireUnprotected(*m_output, job);
        table->write(comparisonCsvHeader() + '\n');
        return table;
    }

    static void suggest(const PrefixSuggestion& suggestion) {
        std::string flags;
        for (const std::string& prefix : suggestion.prefixes)
            flags += " --ignore-prefix " + shellWord(prefix);
        if (!flags.empty())
            printLine(fmt::format("{} more would pair by name with{}", formatCount(suggestion.gain), flags));
    }

    SourceArguments m_a;
    Location m_b;
    std::optional<std::string> m_nameA;
    std::optional<std::string> m_nameB;
    std::optional<double> m_absolute;
    std::optional<double> m_relative;
    std::vector<std::string> m_prefixes;
    std::optional<std::string> m_output;
    bool m_isByName = false;
    bool m_json = false;
};

} // namespace

std::unique_ptr<Command> diffCommand() {
    return std::make_unique<Diff>();
}

} // namespace tg::cli
