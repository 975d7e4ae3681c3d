#pragma once

#include "ui/state/array_ref.h"
#include "ui/state/open_sources.h"

#include <QSet>

namespace tg::ui {

class ArrayPage;

/// Decides which array the page shows, and follows its source as that opens, grows, reloads or closes.
class Presenter : public QObject {
    Q_OBJECT

public:
    Presenter(JobRunner& jobs, OpenSources& sources, ArrayPage& page);

    const Shown& shown() const { return m_shown; }
    /// Why what was last asked for is not on screen.
    std::optional<Error> error() const;

    /// Opens the source, unless it is open, and shows what `request` asks for.
    void showSource(const QString& location, const ShowRequest& request = {});
    /// Shows an array that is at hand.
    void display(const Shown& shown, const ShowRequest& request = {});

Q_SIGNALS:
    /// `shown` has changed, and the page is about to follow.
    void moved(bool isOtherSource);
    /// The page has followed.
    void shownChanged();
    /// The picture is not of the file as it is now. That holds until the next `moved`.
    void wentStale(const QString& sentence);
    void news(const QString& text, bool isError);

private:
    void findArray(const OpenSource& source, const ShowRequest& request, bool isRefresh);
    void sourceChanged(const QString& location, bool isSettled);
    /// Shows the array on show as the source has it now, if its picture can be read.
    void followReload(const OpenSource& source);
    void markStale(const Error& reason);
    void sourceClosed(const QString& location);
    void displayMessage(const Shown& shown, const QString& text, const std::optional<Error>& error);
    void moveTo(const Shown& shown);

    OpenSources& m_sources;
    ArrayPage& m_page;
    Shown m_shown;
    /// What to show once `m_shown.location` has opened, or has grown to hold it.
    std::optional<ShowRequest> m_pending;
    std::optional<Error> m_error;
    QSet<QString> m_problemsTold;
    LatestJob m_finding;
};

} // namespace tg::ui
