#pragma once

#include "ui/features/workbench.h"
#include "ui/state/reducer.h"
#include "ui/views/view.h"
#include "ui/widgets/cell_copier.h"

class QLabel;
class QVBoxLayout;

namespace tg::ui {

class AxisControls;
class MessageOverlay;
class SliceEditor;
class ViewTabs;

/// The middle of the window: the tabs, the slice and the view, or a message in the view's place.
class ArrayPage : public QWidget {
    Q_OBJECT

public:
    explicit ArrayPage(JobRunner& jobs);

    void addView(View* view);
    void addStrip(QWidget* strip);

    /// An array of the same shape and dtype as the last keeps its slice and view.
    void showArray(const Shown& shown, const ShowRequest& request);
    void showMessage(const QString& text, bool isError);
    /// Does nothing unless there is such a view, and it accepts the array.
    void showView(const QString& id);
    /// What would bring back the array, slice and view on show.
    ShowRequest currentRequest() const;
    const OnScreen& onScreen() const { return m_onScreen; }
    View* currentView() const { return m_view; }
    /// Reads again.
    void refreshView();

    /// Why the slice or view that was last requested is not on screen.
    const std::optional<Error>& error() const { return m_error; }

    void copyCells();
    AxisControls& axisControls() const { return *m_axes; }
    SliceEditor& sliceEditor() const { return *m_editor; }

Q_SIGNALS:
    void readout(const QString& text);
    void news(const QString& text, bool isError);
    void viewChanged();
    void displayChanged();
    void aboutToMove();
    /// A read found that the file is no longer what was opened.
    void changeNoticed();

private:
    void takeArray(const Shown& shown, const ShowRequest& request, std::optional<Error>& refusal);
    void goTo(const Index& cell);
    void openPart(const Slice& part);
    /// With `onePlane`, never a view of many samples or tiles.
    View* guessView(bool onePlane = false) const;
    void switchTo(View* view, bool mayWiden);
    void sliceEntered(const Slice& slice);
    void present();
    void showError(const Error& error);

    JobRunner& m_jobs;
    ArrayPtr m_original;
    /// Under the shape that the user chose.
    Shown m_shown;
    SliceState m_state;
    Reducer m_reducer;
    OnScreen m_onScreen;
    View* m_view = nullptr;
    bool m_viewIsUsers = false;
    bool m_awaitsConsent = false;
    std::optional<Error> m_error;
    CellCopier m_copier;

    ViewTabs* m_tabs;
    QLabel* m_title;
    QVBoxLayout* m_strips;
    SliceEditor* m_editor;
    MessageOverlay* m_overlay;
    AxisControls* m_axes;
};

} // namespace tg::ui
