#pragma once

#include "core/analysis/timeline/step_records.h"
#include "core/analysis/timeline/timeline_table.h"

#include <mutex>

namespace tg {

/// Follows the tensors of a stack through its steps. Any thread may ask for its table while a job fills it.
class Timeline {
public:
    /// Of the arrays and groups that are named, or else of all arrays of numbers. It reads no values, but has
    /// what has been read of the same steps before. Throws Usage unless the source has steps, and those
    /// names.
    Timeline(const Source& stack, const std::vector<std::string>& names, Job& job);

    /// Whether `run` had anything to read when this was made, and how much.
    bool isDue() const { return !m_due.empty(); }
    int64_t bytesToRead() const { return m_bytesToRead; }
    /// That goes over a network, as far as its arrays tell, or has a stated cost.
    bool isCostly() const { return m_isCostly; }

    void run(Job& job);
    TimelineTable table() const;

private:
    struct DueRow {
        size_t number;
        /// The table's row, until a table that shares it is handed out.
        std::shared_ptr<TimelineRow> draft;
    };

    void update(size_t due, const Range& steps, Job& job);

    StepRecords m_records;
    std::vector<ArrayPtr> m_due;
    int64_t m_bytesToRead = 0;
    int64_t m_valuesDue = 0;
    bool m_isCostly = false;

    mutable std::mutex m_mutex;
    TimelineTable m_table;
    mutable std::vector<DueRow> m_rowsDue;
};

} // namespace tg
