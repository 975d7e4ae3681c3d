#include "ui/views/map/map_plan.h"

#include "core/engine/region.h"
#include "core/samples/map/numeric_columns.h"
#include "core/samples/table/roles.h"
#include "ui/support/text.h"

namespace tg::ui {
namespace {

const SampleContent::Join* joinOf(const SampleContent& content, const std::string& column) {
    const auto join = std::ranges::find_if(content.joins, [&](const SampleContent::Join& each) {
        return each.report && std::ranges::count(each.report->added, column) > 0;
    });
    return join != content.joins.end() ? &*join : nullptr;
}

std::vector<SampleTable::Column> measurementsOf(const SampleContent& content) {
    // Labels are no measurement even while the user does without them.
    const SampleTable::Column* labels = guessLabels(content.table);
    std::vector<SampleTable::Column> own;
    std::vector<SampleTable::Column> all;
    for (const SampleTable::Column& column : std::span(content.table.columns).first(content.storedColumns)) {
        if (!isMeasurement(column) || &column == labels || column.name == content.labelColumn ||
            column.name == content.predictionColumn)
            continue;
        all.push_back(column);
        if (!joinOf(content, column.name))
            own.push_back(column);
    }
    // What is joined to a table of measurements is most often a model's.
    return own.size() >= 2 ? own : all;
}

void noteCost(MapPlan& plan) {
    bool isFar = std::ranges::any_of(plan.key.subject.sources, [](const MapSubject::Part& part) {
        return !part.location.scheme().empty();
    });
    int64_t bytes = 0;
    for (const SampleTable::Column& column : plan.columns) {
        isFar |= isRemote(*column.values);
        bytes += column.values->byteSize().value_or(0);
        if (plan.warning.isEmpty())
            plan.warning = shownText(column.values->readWarning);
    }
    const Array& first = *plan.columns.front().values;
    plan.size = shownText(first.pictures() ? formatCount(first.shape[0], "picture") : formatBytes(bytes));
    if (isFar && plan.warning.isEmpty())
        plan.warning = QObject::tr("A map needs every sample, and these are not in a local file. What does "
                                   "not fit in the cache is fetched several times.");
}

} // namespace

QString MapPlan::title(const std::vector<std::string>& emptyColumns) const {
    if (columns.size() == 1)
        return shownText(columns.front().name);
    QStringList used;
    QStringList unused;
    for (const SampleTable::Column& column : columns)
        (std::ranges::count(emptyColumns, column.name) > 0 ? unused : used) << shownText(column.name);
    const auto listOf = [](const QStringList& names) {
        constexpr int most = 30;
        return names.mid(0, most).join(", ") + (names.size() > most ? ", …" : "");
    };
    return QObject::tr("%1 numeric columns, standardised: %2").arg(used.size()).arg(listOf(used)) +
           (unused.isEmpty() ? QString() : QObject::tr("; not the empty %1").arg(listOf(unused)));
}

MapPlan planMap(const SampleContent& content, const MapChoice& choice, const OpenSources& sources) {
    MapPlan plan;
    if (const SampleTable::Column* column = choice.embedding && !choice.embedding->empty()
                                                ? &content.table.require(*choice.embedding)
                                                : content.embeddingFor(choice)) {
        plan.columns = {*column};
        plan.canBeItsOwnMap = Vectors(column->values).width() == 2;
    } else {
        plan.columns = measurementsOf(content);
        plan.canBeItsOwnMap = plan.columns.size() == 2;
        if (plan.columns.size() < 2)
            fail(ErrorKind::Usage,
                 "there is nothing to map: that takes pictures, a column of vectors, or two "
                 "numeric columns besides labels, ids and predictions");
    }
    if (choice.method || !plan.canBeItsOwnMap)
        plan.key.method = choice.method.value_or(MapMethod::Umap);
    plan.key.seed = plan.key.method == MapMethod::Umap ? choice.seed : 0;

    MapSubject& subject = plan.key.subject;
    subject.sources = {{content.anchor.location, content.anchor.source}};
    for (const auto& [name, values] : plan.columns) {
        subject.facts.insert(subject.facts.end(), {name, values->name, formatShape(values->shape)});
        const SampleContent::Join* join = joinOf(content, name);
        const OpenSource* open = join ? sources.find(join->choice.location) : nullptr;
        if (!open)
            continue;
        subject.sources.push_back({open->location, open->source});
        const JoinKey key = join->report->key.value_or(JoinKey());
        subject.facts.insert(subject.facts.end(), {content.anchor.array->name, key.ours, key.theirs});
    }
    noteCost(plan);
    return plan;
}

} // namespace tg::ui
