#pragma once

#include "ui/widgets/cell_look.h"

#include <QTableView>
#include <QTimer>

namespace tg::ui {

/// One named value of a record.
struct RecordField {
    std::string name;
    ArrayPtr values;
    /// A position on each of the first axes of `values`. Any others make the value a list.
    Box cell;
};

/// All the values of one record, one below the other. It reads only those that are in sight.
class RecordPage : public QTableView {
    Q_OBJECT

public:
    enum class Detail {
        Brief, ///< A line each, with its type, and pictures as thumbnails.
        Full,  ///< Text is wrapped, and pictures are as wide as the page.
    };

    RecordPage(JobRunner& jobs, Detail detail);

    /// If there are as many as before, the page keeps its place.
    void showFields(int count, std::function<RecordField(int)> fieldAt);
    void clear();
    /// Selects it, and brings it into sight.
    void mark(int field);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    class Model;
    class Delegate;

    void readInSight();
    void fitRows();

    Detail m_detail;
    ThumbnailCache m_thumbnails;
    Model* m_model;
    Delegate* m_delegate;
    LatestJob m_reading;
    QTimer m_readSoon;
};

} // namespace tg::ui
