#include "core/samples/export/targets.h"

#include <QRegularExpression>

namespace tg {
namespace {

SampleExportPlan planOfFormat(const ExportContext& context, SampleFormat format) {
    switch (format) {
    case SampleFormat::Npz:
        return planNpz(context);
    case SampleFormat::Csv:
        return planCsv(context);
    case SampleFormat::ClassFolders:
        return planClassFolders(context);
    case SampleFormat::IdxPair:
        return planIdx(context);
    default:
        return planParquet(context, format == SampleFormat::ParquetFolder);
    }
}

} // namespace

std::vector<std::string> ExportContext::fileNamesOfSplits() const {
    static const QRegularExpression unsafe(QStringLiteral(R"(^-|[^\p{L}\p{N}-]+)"));
    ColumnNames taken;
    std::vector<std::string> names;
    for (const Split& split : all.dataset.splits) {
        const QString name = QString::fromStdString(split.split).replace(unsafe, u"_"_qs).right(48);
        names.push_back(taken.take(name.isEmpty() ? "all" : name.toStdString()));
    }
    return names;
}

bool ExportContext::namesSplitsInPaths() const {
    // The first split is the one on show, which the user knows.
    return all.keepsSplitsApart || chosen().splits() != std::vector<size_t>{0};
}

void ExportContext::leaveOutColumns(std::string_view target) const {
    if (!all.hasImages)
        fail(ErrorKind::Usage, "these samples have no images, which {} need", target);
    const std::string remark = fmt::format("Left out, as {} hold only images and classes", target);
    for (ChosenSamples samples = chosen(); const size_t place : samples.splits()) {
        const Split& split = all.dataset.splits[place];
        const ExportedSamples::Details& details = all.details[place];
        for (const auto& [name, values] : details.columns) {
            if (values != split.images && name != details.labelColumn)
                notes.addColumn(remark, name);
        }
        if (details.storedLabels && holdsQmnistRows(*details.storedLabels, job))
            notes.add("Of each row of labels, only the class is written.");
    }
}

SampleExportPlan planExport(const ExportedSamples& samples, SampleFormat format, Job& job,
                            int64_t mostPictures) {
    if (samples.samples.empty())
        fail(ErrorKind::Usage, "there are no samples to export");
    ExportNotes notes;
    const ClassCodes codes(samples.dataset, notes, job);
    const ExportContext context{samples, codes, notes, mostPictures, job};
    if (samples.keepsSplitsApart) {
        const std::vector<size_t> used = context.chosen().splits();
        for (size_t place = 0; place < samples.dataset.splits.size(); ++place) {
            if (!std::ranges::binary_search(used, place))
                notes.addColumn("Splits of which no sample is left", samples.dataset.splits[place].split);
        }
    }
    SampleExportPlan plan = planOfFormat(context, format);
    plan.notes = notes.sentences();
    return plan;
}

} // namespace tg
