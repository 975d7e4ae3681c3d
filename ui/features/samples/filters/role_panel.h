#pragma once

#include "ui/state/samples/sample_session.h"

#include <QWidget>

class QComboBox;
class QFormLayout;
class QMenu;
class QVBoxLayout;

namespace tg::ui {

/// Shows which columns have the labels, the predictions and the embedding, and which sources are joined.
class RolePanel : public QWidget {
public:
    explicit RolePanel(SampleSession& session);

private:
    void showRoles();
    void showJoins();
    void fillJoinMenu(QMenu& menu, const SampleContent::Join& join);

    SampleSession& m_session;
    QFormLayout* m_form;
    QComboBox* m_labels;
    QComboBox* m_predictions;
    QComboBox* m_embedding;
    QVBoxLayout* m_joins;
};

} // namespace tg::ui
