#include "ui/features/compare/comparison_export.h"

#include "core/analysis/diff/comparison_csv.h"
#include "core/io/output/output_file.h"
#include "core/io/output/protected_files.h"
#include "ui/support/text.h"
#include "ui/widgets/target_file.h"

namespace tg::ui {
namespace {

struct ComparisonSnapshot {
    std::shared_ptr<const Pairing> pairing;
    std::vector<std::optional<Comparison>> results;
    std::vector<int> order;
};

void writeComparison(const ComparisonSnapshot& table, const std::string& path, Job& job) {
    const Pairing& pairing = *table.pairing;
    OutputFile out(path);
    requireUnprotected(path, job);
    std::vector<Comparison> results;
    comparePairs(
        pairing.pairs, pairing.request.tolerance, job,
        [&](size_t, const Comparison& comparison) { results.push_back(comparison); }, table.results);
    out.write(comparisonCsvHeader() + '\n');
    for (const int pair : table.order)
        out.write(comparisonCsvLine(pairing.pairs[pair], results[pair]) + '\n');
    for (const Unread& unread : pairing.coverage.unread)
        out.write(comparisonCsvLine(unread.error) + '\n');
    job.checkCancelled();
    out.commit();
}

} // namespace

void askToExportComparison(Workbench& workbench, const Comparer& comparer, const std::vector<int>& order) {
    const auto table = std::make_shared<ComparisonSnapshot>();
    table->pairing = comparer.pairing();
    table->order = order;
    for (size_t pair = 0; pair < order.size(); ++pair) {
        const Comparison* result = comparer.resultOf(pair);
        table->results.push_back(result ? std::optional(*result) : std::nullopt);
    }
    const auto save = [&workbench, table](const QString& path) {
        workbench.jobs().start(
            {Priority::Background, QObject::tr("Exporting")},
            [table, path](Job& job) { writeComparison(*table, path.toStdString(), job); },
            [&workbench, path](const Result<Done>& done) {
                workbench.notify(done ? QObject::tr("Exported %1.").arg(shownText(path.toStdString()))
                                      : sentenceOf(done.error().within("export failed")),
                                 !done);
            });
    };
    askWhereToSave(workbench, QObject::tr("Export the Comparison"), "comparison.csv",
                   QObject::tr("Comma-separated values (*.csv)"), save);
}

} // namespace tg::ui
