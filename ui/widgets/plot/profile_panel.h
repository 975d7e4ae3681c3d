#pragma once

#include "ui/support/jobs.h"
#include "ui/widgets/plot/plot_widget.h"

class QToolButton;

namespace tg::ui {

/// The row and the column through a cell, as lines. It reads only while its toggle shows it.
class ProfilePanel : public QWidget {
public:
    /// `showReadout` gets the text for the value under the pointer.
    ProfilePanel(JobRunner& jobs, const std::function<void(const QString&)>& showReadout);

    /// For the view to place.
    QToolButton* toggle() const { return m_toggle; }
    /// A null `array` clears it.
    void follow(const ArrayPtr& array, const PlaneSpec& spec, const CellRect& cell, bool prefersIndices);
    std::vector<Figure::Panel> panels();

private:
    class Profile;

    void refresh();

    QToolButton* m_toggle;
    Profile* m_row;
    Profile* m_column;
    QWidget* m_placeholder;
    ArrayPtr m_array;
    PlaneSpec m_spec;
    CellRect m_cell;
    bool m_prefersIndices = false;
    /// For the captions.
    RulerLoader m_rowName;
    RulerLoader m_columnName;
};

} // namespace tg::ui
