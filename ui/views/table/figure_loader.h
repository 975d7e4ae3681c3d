#pragma once

#include "core/analysis/columns/column_figures.h"
#include "ui/support/jobs.h"

#include <QCache>

namespace tg::ui {

/// Some rows of a column. `rows` covers its first axes.
struct ColumnRows {
    ArrayPtr column;
    Box rows;

    int64_t count() const { return elementCount(shapeOf(rows)); }
    bool operator==(const ColumnRows&) const = default;
};

/// Works out the figures of the columns in sight, one after the other, and remembers them. What it remembers
/// keeps no file open.
class FigureLoader {
public:
    struct Request {
        ColumnRows subject;
        RowSample sample;
        /// It is small, and so a part of the picture.
        bool isQuick = false;
        /// If set, some of the subject's rows, to which `sample` then refers.
        ArrayPtr part;
    };

    FigureLoader(JobRunner& jobs, std::function<void()> arrived);

    /// Stops work on all others.
    void want(std::vector<Request> requests);
    /// Null until they are known.
    const Result<ColumnFigures>* find(const ColumnRows& subject) const;
    /// Whether any that are wanted are only of a sample, or were cancelled.
    bool lacksRows() const;
    /// Reads every row of those that are wanted now.
    void countAllRows();

private:
    struct Entry {
        std::weak_ptr<const Array> column;
        Box rows;
        Result<ColumnFigures> figures;
    };

    bool isSample(const ColumnRows& subject) const;
    void startNext();

    LatestJob m_job;
    std::function<void()> m_arrived;
    QCache<const Array*, Entry> m_cache;
    std::vector<Request> m_wanted;
    /// Those of which the user has asked for every row.
    std::vector<ColumnRows> m_inFull;
    ColumnRows m_current;
    /// The user has cancelled, which holds until other columns are wanted.
    bool m_isStopped = false;
};

} // namespace tg::ui
