#pragma once

#include "core/render/picture.h"

#include <QWidget>

class QComboBox;
class QLineEdit;
class QToolButton;

namespace tg::ui {

/// The bar above a plot: how values become colours or heights, and what a drag does.
class ScaleControls : public QWidget {
    Q_OBJECT

public:
    /// Without a `map`, no colours are offered.
    explicit ScaleControls(std::optional<ColourMap> map);

    const ColourChoice& choice() const { return m_choice; }
    ComplexPart part() const;

    void setChoice(const ColourChoice& choice);
    void setPart(ComplexPart part);
    /// For a view that changes its kind.
    void setUsualMap(ColourMap map);
    /// Turns Labels or Blue–red on or off as these values call for, without a signal, and gives the choice.
    const ColourChoice& suit(const LabelTally& tally, const ValueRange& range = {});
    /// Without a signal.
    void setClipsOutliers(bool clips);

    /// Unlocks the range, and offers what suits the dtype.
    void startArray(DType dtype);
    /// Off for a picture that has colours of its own, and for a line.
    void setOffersMap(bool offers);
    /// Puts these in the place of Select.
    void replaceSelect(const QList<QWidget*>& tools);
    /// Off while no one range is in use.
    void setOffersRange(bool offers);
    /// Clip is offered only while there is something to clip.
    void setHasOutliers(bool has);
    /// Shows the range in use, which is also what Lock then holds.
    void showScale(const ColourScale& scale);

Q_SIGNALS:
    void choiceChanged();
    void partChanged();
    void selectingChanged(bool selecting);
    void fitWanted();

private:
    void readChoice();
    void readMap();
    void readRange();
    void showMap();
    void enableControls();

    std::optional<ColourMap> m_usualMap;
    bool m_offersRange = true;
    bool m_hasOutliers = false;
    ColourChoice m_choice;
    ColourScale m_scale;
    QComboBox* m_part;
    QComboBox* m_map;
    QToolButton* m_log;
    QToolButton* m_symlog;
    QToolButton* m_centre;
    QLineEdit* m_low;
    QLineEdit* m_high;
    QToolButton* m_lock;
    QToolButton* m_clip;
    QToolButton* m_select;
    DType m_dtype = DType::Float64;
};

} // namespace tg::ui
