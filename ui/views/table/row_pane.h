#pragma once

#include "core/render/plane.h"
#include "ui/support/jobs.h"

#include <QWidget>

class QLabel;

namespace tg::ui {

class RecordPage;

/// All the values of the row that a cell lies in, by name.
class RowPane : public QWidget {
public:
    /// `chosen` gets the cell of a value that the user has selected.
    RowPane(JobRunner& jobs, std::function<void(const CellRect&)> chosen);

    /// A null `array` clears it.
    void follow(const ArrayPtr& array, const PlaneSpec& spec, const CellRect& cell);

private:
    QLabel* m_title;
    RecordPage* m_page;
    ArrayPtr m_array;
    PlaneSpec m_spec;
    CellRect m_cell;
    /// The row, with all its columns.
    Box m_row;
    bool m_isFollowing = false;
};

} // namespace tg::ui
