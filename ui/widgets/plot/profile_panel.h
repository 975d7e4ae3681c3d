#pragma once

#include "ui/state/slice_state.h"
#include "ui/support/jobs.h"
#include "ui/widgets/plot/plot_widget.h"

class QComboBox;
class QToolButton;

namespace tg::ui {

/// The row and the column through a cell, or the line along another axis. It reads only while its toggle
/// shows it.
class ProfilePanel : public QWidget {
    Q_OBJECT

public:
    /// `showReadout` gets the text for the value under the pointer.
    ProfilePanel(JobRunner& jobs, const std::function<void(const QString&)>& showReadout);

    /// For the view to place.
    QToolButton* toggle() const { return m_toggle; }
    /// A null `array` clears it.
    void follow(const ArrayPtr& array, const PlaneSpec& spec, const CellRect& cell, bool prefersIndices);
    /// Offers the axes that have sliders. Call it before `follow`.
    void offerAxes(const Array& array, const SliceState& state);
    std::vector<Figure::Panel> panels();

    ProfileChoice choice() const;
    void setChoice(const ProfileChoice& choice);

Q_SIGNALS:
    void choiceChanged();

private:
    class Profile;

    void refresh();

    QToolButton* m_toggle;
    Profile* m_row;
    Profile* m_column;
    Profile* m_other;
    QComboBox* m_along;
    SliceState m_state;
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
