#include "ui/features/samples/columns/charted_columns.h"

#include "core/engine/region.h"
#include "core/samples/samples.h"

#include <unordered_set>

namespace tg::ui {
namespace {

bool hasOneValueEach(const Array& column) {
    return !column.items() && !column.table() && (column.shape.size() <= 1 || sampleValues(column) == 1);
}

/// "pixel" for "pixel407". Nothing unless it ends in a digit.
std::optional<std::string_view> stemOfNumbered(std::string_view name) {
    const size_t length = name.find_last_not_of("0123456789") + 1;
    return length < name.size() ? std::optional(name.substr(0, length)) : std::nullopt;
}

} // namespace

std::vector<ChartedColumn> chartedColumns(const SampleContent& content) {
    enum Rank { Score, OfModel, Joined, OfEdits, Own, OneOfMany, Ranks };
    constexpr int many = 16;
    std::unordered_map<std::string_view, const Location*> joined;
    for (const SampleContent::Join& join : content.joins) {
        for (const std::string& name : join.report ? join.report->added : std::span<const std::string>())
            joined[name] = &join.choice.location;
    }
    std::unordered_set<std::string_view> made;
    for (const SampleTable::Column& column : std::span(content.table.columns).subspan(content.storedColumns))
        made.insert(column.name);
    const std::vector<SampleTable::Column> listed = content.listedColumns();
    std::unordered_map<std::string_view, int> numbered;
    for (const SampleTable::Column& column : listed) {
        if (const auto stem = stemOfNumbered(column.name))
            ++numbered[*stem];
    }
    const auto rankOf = [&](const std::string& name) {
        const ModelColumns* model = content.model.get();
        if (model && !name.empty() && (name == model->confidence || name.ends_with("loss")))
            return Score;
        if (model && !name.empty() && (name == model->predicted || name == model->mistake))
            return OfModel;
        if (const auto stem = stemOfNumbered(name); stem && numbered.at(*stem) >= many)
            return OneOfMany;
        return joined.contains(name) ? Joined : made.contains(name) ? OfEdits : Own;
    };

    std::array<std::vector<ChartedColumn>, Ranks> ranked;
    // A filter can name only the first of two columns that share a name.
    std::unordered_set<std::string_view> seen(listed.size());
    for (const auto& [name, values] : listed) {
        if (!seen.insert(name).second || !hasOneValueEach(*values) ||
            (content.table.pair && values == content.table.pair->labels))
            continue;
        const Location& location = joined.contains(name) ? *joined.at(name) : content.anchor.location;
        const bool isMade = made.contains(name);
        ranked[rankOf(name)].push_back({name, values, isMade,
                                        !isMade && (!location.scheme().empty() || isRemote(*values)),
                                        content.model && name == content.model->predicted});
    }
    std::vector<ChartedColumn> columns;
    for (std::vector<ChartedColumn>& each : ranked)
        std::ranges::move(each, std::back_inserter(columns));
    return columns;
}

} // namespace tg::ui
