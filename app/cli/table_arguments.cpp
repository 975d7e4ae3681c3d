#include "app/cli/table_arguments.h"

#include "app/cli/coverage_report.h"
#include "app/cli/terminal.h"
#include "core/formats/open_source.h"
#include "core/samples/curation/edit_ledger.h"
#include "core/samples/curation/edited_table.h"
#include "core/samples/table/join.h"

namespace tg::cli {
namespace {

void printJoin(const JoinReport& report, const std::string& source) {
    if (report.key)
        printDiagnostic(fmt::format("{}: its rows go with the samples by its {} and their {}", source,
                                    inQuotes(report.key->theirs), inQuotes(report.key->ours)));
    if (report.samplesWithoutRow > 0)
        printDiagnostic(fmt::format("warning: {}: it has no row for {}, whose values are missing", source,
                                    formatCount(report.samplesWithoutRow, "sample")));
    if (report.rowsWithoutSample > 0)
        printDiagnostic(fmt::format("warning: {}: it has {} that no sample has the key of", source,
                                    formatCount(report.rowsWithoutSample, "row")));
    if (report.otherLabels > 0)
        printDiagnostic(fmt::format(
            "warning: {}: its {} differs from the label of {}, so its rows may be in another order", source,
            inQuotes(report.theirLabels), formatCount(report.otherLabels, "sample")));
    for (const auto& [name, length] : report.otherLengths)
        printDiagnostic(fmt::format("warning: {}: {} is no column, as it has {}", source, inQuotes(name),
                                    formatCount(length, "row")));
}

/// Says on standard error what cannot be applied.
EditsPtr savedEdits(const SourcePtr& source, const Location& location, Job& job) {
    EditLedger ledger(location);
    ledger.attach(source, job);
    const EditLedger::State state = ledger.state();
    if (state.fileProblem)
        throw *state.fileProblem;
    if (!state.movedFrom.empty())
        printDiagnostic(fmt::format("the edits are those that were made at {}", inQuotes(state.movedFrom)));
    else if (!state.hasFile)
        printDiagnostic(fmt::format("warning: the source has no saved edits, which would be in {}",
                                    inQuotes(state.path)));
    if (state.unplaced > 0)
        printDiagnostic(fmt::format("warning: the source has changed, so the edits of {} are not applied{}",
                                    formatCount(state.unplaced, "sample"),
                                    state.whyUnplaced ? ": " + printable(state.whyUnplaced->message()) : ""));
    return state.edits;
}

} // namespace

void TableArguments::declare(Arguments& arguments) {
    arguments.optional("--split", "S", split, "Such as train or test. Not needed if there is only one");
    arguments.repeated("--with", "SOURCE", others, "Add this source's arrays as columns");
    arguments.optional(
        "--on", "KEY[=THEIRS]", key,
        "The column by which those find their samples (default: paths or ids, or else position)");
}

TableArguments::Joined TableArguments::load(const SourcePtr& source, const Location& location,
                                            Job& job) const {
    if (key && others.empty())
        fail(ErrorKind::Usage, "--on needs --with");
    Joined joined{sampleTableOf(source, location, split, job), Coverage::of(*source, job)};
    const SourcePtr whole = appliesEdits ? withPartner(location, source, job) : nullptr;
    const EditsPtr edits = whole ? savedEdits(whole, location, job) : nullptr;
    const Edits ownEdits = edits ? editsOfRows(*edits, joined.table, *whole, job) : Edits();
    std::optional<JoinKey> both;
    if (key) {
        const size_t sign = joined.table.find(*key) ? std::string::npos : key->find('=');
        both = JoinKey{key->substr(0, sign), key->substr(sign + 1)};
    }
    for (const Location place : others) {
        const SourcePtr other = openSource(place, job);
        const std::string name = printable(place.text());
        printJoin(within(name, [&] { return joinColumns(joined.table, other, place, both, job); }), name);
        joined.coverage.add(Coverage::of(*other, job), name);
    }
    if (edits) {
        for (const std::string& warning : applyEdits(joined.table, ownEdits, *edits, whole, location, job))
            printDiagnostic("warning: " + warning);
    }
    return joined;
}

ArrayPtr labelsIn(const SampleTable& table, const std::optional<std::string>& name) {
    if (!name && !table.find("label"))
        fail(ErrorKind::Usage, "cannot tell which column has the labels; name it with --labels");
    return table.require(name.value_or("label")).values;
}

} // namespace tg::cli
