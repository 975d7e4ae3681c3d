#pragma once

#include "core/samples/batches.h"
#include "ui/state/samples/shown_pairs.h"
#include "ui/widgets/samples/sample_model.h"

#include <QDialog>

class QCheckBox;
class QComboBox;
class QLabel;
class QLineEdit;
class QPushButton;
class QSpinBox;

namespace tg::ui {

class SampleDetail;
class SampleGrid;
class Workbench;

/// Plans batches of the split on show, previews any of them, and writes them.
class BatchesDialog : public QDialog {
public:
    BatchesDialog(Workbench& workbench, const PairRequest& request, const std::optional<Limits>& limits);

private:
    struct Loaded;
    void layOut();
    void load();
    void adopt(const Loaded& loaded);
    /// Throws Usage if a field is wrong.
    BatchRequest typedRequest() const;
    void plan();
    void preview();
    void askWhere();

    Workbench& m_workbench;
    PairRequest m_pairs;
    QString m_loadedSize;
    DatasetPtr m_dataset;
    double m_divisor = 1;
    std::optional<BatchRequest> m_request;
    SampleList m_order;

    QComboBox* m_limit;
    QLineEdit* m_amount;
    QLineEdit* m_size;
    QLineEdit* m_mean;
    QLineEdit* m_deviation;
    QLabel* m_origin;
    QCheckBox* m_shuffle;
    QSpinBox* m_seed;
    QLabel* m_plan;
    QLabel* m_division;
    QLabel* m_losses;
    QSpinBox* m_batch;
    QLabel* m_shapes;
    SampleGrid* m_grid;
    SampleDetail* m_detail;
    QPushButton* m_write;
    LatestJob m_loading;
};

} // namespace tg::ui
