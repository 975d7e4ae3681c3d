#include "core/analysis/timeline/timeline.h"

#include "core/engine/cost/read_cost.h"
#include "core/engine/region.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <algorithm>

namespace tg {
namespace {

std::vector<ArrayPtr> tensorsOf(const Source& stack, const std::vector<std::string>& names, Job& job) {
    const auto isIn = [](const ArrayPtr& array, const std::string& name) {
        return array->name == name || array->name.starts_with(name.ends_with('/') ? name : name + '/');
    };
    std::vector<ArrayPtr> arrays = stack.allArrays(job);
    // Numbers that are saved with each step, such as the loss.
    std::ranges::copy_if(stack.derivedArrays(job), std::back_inserter(arrays),
                         [](const ArrayPtr& array) { return array->gapAt != nullptr; });
    std::erase_if(arrays, [](const ArrayPtr& array) { return array->dtype == DType::String; });
    for (const std::string& name : names) {
        if (std::ranges::none_of(arrays, [&](const ArrayPtr& array) { return isIn(array, name); }))
            fail(ErrorKind::Usage, "{} has no numbers of its own to follow",
                 stack.require(name, job)->place());
    }
    std::erase_if(arrays, [&](const ArrayPtr& array) {
        return !names.empty() && std::ranges::none_of(names, std::bind_front(isIn, array));
    });
    return arrays;
}

TimelineCell cellOf(const StepEntry& entry, const StepEntry& before) {
    using enum TimelineCell::State;
    if (!entry.array)
        return {entry.isUnreadable ? Unreadable : Absent, entry.gap};
    if (!entry.figures)
        return {};
    if (!*entry.figures)
        return {Unreadable, entry.figures->error()};
    const StepFigures& figures = **entry.figures;
    const Statistics& statistics = figures.statistics;
    TimelineCell cell{entry.gap ? Unlike : Measured, entry.gap};
    cell.count = statistics.count;
    cell.nan = statistics.nan;
    cell.inf = statistics.inf;
    const bool hasNewInf = entry.isCompared && figures.firstNewInf != StepFigures::nowhere;
    const int64_t firstInf = hasNewInf ? figures.firstNewInf : figures.firstInf;
    if (const int64_t first = cell.nan > 0 ? figures.firstNan : firstInf; first != StepFigures::nowhere)
        cell.firstBad = unravel(first, entry.array->shape);
    const bool isEmpty = elementCount(entry.array->shape) == 0;
    if (!entry.gap && (statistics.finite > 0 || isEmpty))
        cell.norm = static_cast<double>(figures.norm());
    if (!entry.isCompared || (figures.distance->pairs == 0 && !isEmpty))
        return cell;
    const WideFloat change = std::sqrt(figures.distance->squares);
    cell.change = static_cast<double>(change);
    if (before.figures && *before.figures)
        cell.relativeChange = change == 0 ? 0 : static_cast<double>(change / (*before.figures)->norm());
    return cell;
}

} // namespace

Timeline::Timeline(const Source& stack, const std::vector<std::string>& names, Job& job) : m_records(stack) {
    for (const Step& step : m_records.steps())
        m_table.steps.push_back({step.name, step.number});
    m_table.outside = Coverage::of(stack, job);
    for (const ArrayPtr& array : tensorsOf(stack, names, job)) {
        TimelineRow row{array->name};
        if (const std::optional<AttributeValue> parameter = array->header.find("parameter"))
            row.parameter = parameter->displayText();
        row.isLog = array->header.find("class") == AttributeValue("list");
        const std::vector<StepEntry> entries = m_records.entriesOf(*array, m_records.allSteps(), job);
        const bool isDue = std::ranges::any_of(entries, &StepEntry::isDue);
        const StepEntry none;
        for (const StepEntry* before = &none; const StepEntry& entry : entries) {
            row.cells.push_back(cellOf(entry, *std::exchange(before, &entry)));
            if (isDue && entry.array)
                m_valuesDue += std::min(elementCount(entry.array->shape), INT64_MAX - m_valuesDue);
        }
        for (const ArrayPtr& due : arraysDueIn(entries)) {
            const int64_t bytes = readCost(*due);
            m_bytesToRead += std::min(bytes, INT64_MAX - m_bytesToRead);
            m_isCostly = m_isCostly || !due->readWarning.empty() || isRemote(*due);
        }
        if (isDue) {
            m_due.push_back(array);
            m_rowsDue.push_back({m_table.rows.size()});
        }
        m_table.rows.push_back(std::make_shared<const TimelineRow>(std::move(row)));
    }
}

void Timeline::run(Job& job) {
    job.expect(m_valuesDue);
    m_records.measure(m_due, job, [&](size_t due, const Range& steps) { update(due, steps, job); });
}

void Timeline::update(size_t due, const Range& steps, Job& job) {
    const int64_t first = std::max<int64_t>(steps.start - 1, 0);
    const std::vector<StepEntry> entries =
        m_records.entriesOf(*m_due[due], {first, 1, steps.start + steps.count - first}, job);
    const std::scoped_lock lock(m_mutex);
    auto& [number, draft] = m_rowsDue[due];
    if (!draft)
        m_table.rows[number] = draft = std::make_shared<TimelineRow>(*m_table.rows[number]);
    const StepEntry none;
    for (int64_t step = steps.start; step < steps.start + steps.count; ++step)
        draft->cells[step] = cellOf(entries[step - first], step > 0 ? entries[step - first - 1] : none);
}

TimelineTable Timeline::table() const {
    const std::scoped_lock lock(m_mutex);
    for (DueRow& row : m_rowsDue)
        row.draft = nullptr;
    return m_table;
}

} // namespace tg
