#pragma once

#include "ui/state/array_ref.h"
#include "ui/state/open_sources.h"

#include <QWidget>

class QCheckBox;
class QComboBox;

namespace tg::ui {

/// The switch for stored values and the choice of a dtype, which act on a whole source. It is hidden while
/// neither would change anything.
class InterpretationBar : public QWidget {
public:
    explicit InterpretationBar(OpenSources& sources);

    /// It does not keep the array.
    void follow(const ArrayRef& shown);

private:
    void apply();

    OpenSources& m_sources;
    Location m_location;
    QCheckBox* m_raw;
    QComboBox* m_dtype;
};

} // namespace tg::ui
