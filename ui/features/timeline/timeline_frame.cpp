#include "ui/features/timeline/timeline_frame.h"

#include "core/text/text.h"

#include <algorithm>

namespace tg::ui {

TimelineFrame::TimelineFrame(TimelineTable figures, const TimelineChoice& choice)
    : table(std::move(figures)), measure(choice.measure) {
    for (size_t row = 0; row < table.rows.size(); ++row) {
        if (containsIgnoringCase(table.rows[row]->title(), choice.filter))
            rows.push_back(row);
    }
    report = reportOn(table, rows);
    if (choice.order == TimelineChoice::Order::Likeliest) {
        // Those that went bad come first, and then those that strayed furthest.
        std::vector<std::pair<size_t, double>> ranks(table.rows.size());
        for (const size_t row : rows)
            ranks[row] = {SIZE_MAX, -peakRatioOf(*table.rows[row], measure)};
        for (size_t place = 0; const size_t row : report.badRows)
            ranks[row].first = place++;
        std::ranges::stable_sort(rows, {}, [&](size_t row) { return ranks[row]; });
    }
    shades = shadesOf(table, rows, measure, choice.isPerRow);
}

std::optional<int64_t> TimelineFrame::lineOf(const std::string& name) const {
    const auto found = std::ranges::find_if(rows, [&](size_t row) { return table.rows[row]->name == name; });
    return found != rows.end() ? std::optional(found - rows.begin()) : std::nullopt;
}

std::optional<int64_t> TimelineFrame::stepOf(const std::string& file) const {
    const auto found = std::ranges::find(table.steps, file, &TimelineTable::Column::file);
    return found != table.steps.end() ? std::optional(found - table.steps.begin()) : std::nullopt;
}

} // namespace tg::ui
