#pragma once

#include "core/analysis/timeline/timeline_report.h"
#include "core/analysis/timeline/timeline_shades.h"

namespace tg::ui {

/// What the user has set in the Timeline.
struct TimelineChoice {
    enum class Order { AsStored, Likeliest };

    Measure measure = Measure::Norm;
    bool isPerRow = true;
    Order order = Order::AsStored;
    std::string filter;
};

/// All that the Timeline draws at one moment. It is made on a worker, and never changes.
struct TimelineFrame {
    TimelineTable table;
    Measure measure = Measure::Norm;
    /// Those of the table that pass the filter, from the top down. A position among these is a line.
    std::vector<size_t> rows;
    TimelineShades shades;
    TimelineReport report;

    TimelineFrame() = default;
    TimelineFrame(TimelineTable figures, const TimelineChoice& choice);

    const TimelineRow& rowAt(int64_t line) const { return *table.rows[rows[line]]; }
    std::optional<int64_t> lineOf(const std::string& name) const;
    std::optional<int64_t> stepOf(const std::string& file) const;
};

using TimelineFramePtr = std::shared_ptr<const TimelineFrame>;

/// One cell of a frame.
struct TimelineSpot {
    int64_t line = 0;
    int64_t step = 0;
    bool operator==(const TimelineSpot&) const = default;
};

} // namespace tg::ui
