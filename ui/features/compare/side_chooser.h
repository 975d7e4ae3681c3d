#pragma once

#include "ui/features/compare/comparer.h"

#include <QStringListModel>
#include <QWidget>

class QComboBox;

namespace tg::ui {

/// Chooses what A or B is: an open source or a new one, and all of its arrays or one.
class SideChooser : public QWidget {
    Q_OBJECT

public:
    SideChooser(size_t side, const Comparer& comparer, const OpenSources& sources);

    void askForFile();
    void offerArrays();

Q_SIGNALS:
    void chosen(const tg::ui::CompareRequest::Side& side);

private:
    const CompareRequest::Side& current() const { return m_comparer.request().sides[m_side]; }
    void listSources();
    void listArrays();
    void chooseSource(int index);
    void choosePath(const QString& path);

    size_t m_side;
    const Comparer& m_comparer;
    const OpenSources& m_sources;
    QComboBox* m_source;
    QComboBox* m_array;
    std::vector<Location> m_listed; ///< For the first items of `m_source`.
    QStringListModel m_names;
};

} // namespace tg::ui
