#pragma once

#include "ui/state/navigator.h"
#include "ui/views/view.h"
#include "ui/widgets/cell_copier.h"

class QVBoxLayout;

namespace tg::ui {

class AxisControls;
class InterpretationBar;
class MessageOverlay;
class PageHeader;
class SliceEditor;
class ViewTabs;

/// The middle of the window: the tabs, the slice and the view, or a message in the view's place. It decides
/// nothing: it shows the navigator's state, and passes on what the user does as intents.
class ArrayPage : public QWidget {
    Q_OBJECT

public:
    ArrayPage(Navigator& navigator, OpenSources& sources, JobRunner& jobs);

    void addView(View* view);
    void addStrip(QWidget* strip);
    /// Beneath a message that is in the view's place. It shows and hides itself.
    void addRemedy(QWidget* remedy);

    /// What holds the views.
    QWidget& viewArea() const;
    /// Where the picture ends, and the view's own controls begin.
    int pictureBottom() const;

    View* currentView() const { return m_view; }
    /// Whether the tab of this view is enabled.
    bool offers(const View& view) const;
    /// What its tab is called for the array on show.
    QString titleOf(const View& view) const;

    /// A view that shows one picture opens the current one of many, and the gallery leads back from it.
    void chooseView(const QString& id);
    /// Which views suit the array may depend on the samples that it is a column of.
    void offerViews();
    bool hasCells() const;
    void copyCells();
    /// Also in later runs.
    void showIndices(bool shows);
    AxisControls& axisControls() const { return *m_axes; }
    SliceEditor& sliceEditor() const { return *m_editor; }

Q_SIGNALS:
    void readout(const QString& text);
    void notice(const QString& text, bool isError);
    /// The last view has been cleared, and the next has yet to be presented.
    void following(const tg::ui::ViewUpdate& update);
    void viewChanged();
    void displayChanged();

private:
    void adjust(const Adjustment& adjustment);
    void follow(const ViewUpdate& update);
    void showControls(const ViewUpdate& update);
    void present(const ViewUpdate& update);
    void showMessage();
    void recordDisplay();

    Navigator& m_navigator;
    const ViewState& m_state;
    View* m_view = nullptr;
    /// The state has display settings that the view has yet to be given, as it has had nothing to draw.
    bool m_mustRestoreDisplay = false;
    /// While widgets are being brought up to date, their signals are not the user's doing.
    bool m_isUpdating = false;
    CellCopier m_copier;

    ViewTabs* m_tabs;
    QVBoxLayout* m_strips;
    SliceEditor* m_editor;
    PageHeader* m_header;
    InterpretationBar* m_remedies;
    MessageOverlay* m_overlay;
    AxisControls* m_axes;
};

} // namespace tg::ui
