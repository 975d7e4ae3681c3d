#pragma once

#include "core/samples/map/sample_colours.h"

#include <QWidget>

class QLabel;
class QListWidget;

namespace tg::ui {

class NumberBar;

/// What the colours and marks of a map mean. Its width is fixed, so that the map never moves for it.
class MapLegend : public QWidget {
public:
    MapLegend();

    /// Null for none. `problem` is why there are none.
    void setColours(std::shared_ptr<const SampleColours> colours, const QString& problem = {});
    void setMarks(bool hasExcluded, bool hasHidden);

protected:
    void changeEvent(QEvent* event) override;

private:
    void fill();

    std::shared_ptr<const SampleColours> m_colours;
    bool m_hasExcluded = false;
    bool m_hasHidden = false;
    QLabel* m_problem;
    NumberBar* m_bar;
    QListWidget* m_entries;
};

} // namespace tg::ui
