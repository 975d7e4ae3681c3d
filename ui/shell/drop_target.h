#pragma once

#include <QWidget>

namespace tg::ui {

/// Takes the files and addresses that are dropped anywhere on a window, before a text box inside it can.
/// While they are dragged over the window, it lies on top and highlights it.
class DropTarget : public QWidget {
    Q_OBJECT

public:
    explicit DropTarget(QWidget& window);

Q_SIGNALS:
    void dropped(const QStringList& locations);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    qsizetype m_count = 0;
};

} // namespace tg::ui
