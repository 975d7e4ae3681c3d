#pragma once

#include "ui/support/jobs.h"
#include "ui/views/view.h"

class QLabel;
class QToolButton;

namespace tg::ui {

/// One of the basic views under a title, without the controls that it has on its own.
class Pane : public QWidget {
    Q_OBJECT

public:
    Pane(const char* name, JobRunner& jobs);

    /// In the view that suits the slice of an array of dtype `like`. `letter` goes into the readout too.
    void present(const QString& letter, const QString& title, const Shown& shown, const SliceState& state,
                 DType like);
    void showMessage(const QString& letter, const QString& title, const QString& text);
    void clear();
    /// A line has none to show.
    void showProfiles(bool isOn);
    bool hasProfiles() const { return m_profileToggle != nullptr; }

    /// Null while it shows a message.
    View* view() const { return m_shown.array ? m_view : nullptr; }
    const Shown& shown() const { return m_shown; }
    const SliceState& state() const { return m_state; }
    /// Null until a plot has read its first picture.
    const Plane* overview() const { return view() && m_overview ? m_overview() : nullptr; }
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
    /// For others to emit.
    void selectingChanged(bool selecting);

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
    QToolButton* m_profileToggle = nullptr;
    bool m_showsProfiles = false;
    std::function<const Plane*()> m_overview;
    Shown m_shown;
    SliceState m_state;
};

} // namespace tg::ui
