#pragma once

#include "ui/support/jobs.h"
#include "ui/views/plot/plot_view.h"

class QLabel;

namespace tg::ui {

/// One of the basic views under a title, without the controls that it has on its own.
class Pane : public QWidget {
    Q_OBJECT

public:
    Pane(const char* name, JobRunner& jobs);

    /// In the view that suits the slice of an array of dtype `like`. `letter` goes into the readout too.
    void present(const QString& letter, const QString& title, const ArrayRef& shown, const SliceState& state,
                 DType like);
    void showMessage(const QString& letter, const QString& title, const QString& text);
    void clear();
    /// A line has none to show.
    void showProfiles(bool isOn);
    bool hasProfiles() const { return m_view && m_view->profileToggle(); }
    void setSelecting(bool selecting);

    /// Null while it shows a message.
    View* view() const { return m_shown.array ? m_view : nullptr; }
    const ArrayRef& shown() const { return m_shown; }
    const SliceState& state() const { return m_state; }
    /// Null until a plot has read its first picture.
    const Plane* overview() const { return view() && m_plot ? m_plot->overview().get() : nullptr; }
    bool isImage() const { return m_kind == Kind::Image; }
    bool hasColours() const { return isImage() || m_kind == Kind::Heatmap; }
    QString heading() const;
    /// Says in the title whether the picture is still a preview.
    void showTitle();

Q_SIGNALS:
    void readout(const QString& text);
    void displayChanged();
    void selectionChanged();
    void failed(const tg::Error& error);

private:
    enum class Kind { None, Heatmap, Image, Line, Table };

    static Kind kindFor(DType dtype, const SliceState& state);
    void makeView(Kind kind);

    JobRunner& m_jobs;
    QLabel* m_heading;
    QLabel* m_message;
    QString m_letter;
    QString m_title;
    Kind m_kind = Kind::None;
    View* m_view = nullptr;
    PlotView* m_plot = nullptr; ///< `m_view`, unless that is a table.
    bool m_showsProfiles = false;
    bool m_isSelecting = false;
    ArrayRef m_shown;
    SliceState m_state;
};

} // namespace tg::ui
