#pragma once

#include "ui/features/samples/similar/similar_finder.h"
#include "ui/widgets/samples/sample_model.h"

#include <QTimer>
#include <QWidget>

class QLabel;
class QListWidget;
class QListWidgetItem;
class QStackedWidget;
class QToolButton;

namespace tg::ui {

/// The six samples nearest to the current one, as thumbnails or as their text. Choosing one goes to it.
class SimilarStrip : public QWidget {
public:
    SimilarStrip(JobRunner& jobs, SampleSession& session, SimilarFinder& finder);

private:
    struct Nearest {
        std::vector<Neighbour> neighbours;
        /// For samples without pictures.
        QStringList names;
    };

    void follow();
    void layOutFor(bool hasImages);
    void say(const QString& text, bool isError = false);
    void find();
    void list(const Nearest& nearest);
    void showThumbnails();
    void open(const QListWidgetItem* item);

    SampleSession& m_session;
    SimilarFinder& m_finder;
    /// What is listed, or would be.
    std::optional<SampleRef> m_sample;
    std::optional<SimilarQuery> m_query;
    bool m_isUnasked = false;
    SampleModel m_thumbnails;
    QToolButton* m_find;
    QListWidget* m_list;
    QLabel* m_note;
    QStackedWidget* m_pages;
    QTimer m_findSoon;
    LatestJob m_finding;
};

} // namespace tg::ui
