#include "ui/features/records/export_entries.h"

#include "core/engine/sparse_reader.h"
#include "ui/support/text.h"
#include "ui/widgets/target_file.h"

#include <algorithm>

namespace tg::ui {

void exportEntries(Workbench& workbench, const ArrayPtr& array, const QString& target) {
    const auto gather = [array](Job& job) {
        const SparseEntries entries = storedEntries(*array, job);
        Block shape = Block::allocate(DType::Int64, {std::ssize(array->shape)});
        std::ranges::copy(array->shape, shape.writable<int64_t>().begin());
        ExportRequest request;
        for (const auto& [name, block] :
             {std::pair("indices", entries.indices), {"values", entries.values}, {"shape", shape}})
            request.items.push_back({name, arrayOf(name, block), Slice::all(block.shape)});
        return request;
    };
    workbench.jobs().start({Priority::Background, QObject::tr("Exporting")}, gather,
                           [&workbench, target](const Result<ExportRequest>& request) {
                               if (request)
                                   workbench.startExport({.request = *request}, toLocation(target));
                               else
                                   workbench.notify(sentenceOf(request.error().within("export failed")),
                                                    true);
                           });
}

QAction* exportEntriesAction(Workbench& workbench) {
    auto* action = new QAction(QObject::tr("Export &Indices and Values…"), &workbench);
    action->setIconText(QObject::tr("Export…"));
    action->setToolTip(QObject::tr("Export the indices, values and shape as .npz"));
    action->setEnabled(false);
    QObject::connect(&workbench, &Workbench::shownChanged, action, [&workbench, action] {
        action->setEnabled(workbench.shown().array && workbench.shown().array->sparse());
    });
    QObject::connect(action, &QAction::triggered, &workbench, [&workbench] {
        askWhereToSave(workbench, QObject::tr("Export Indices and Values"), "entries.npz",
                       QObject::tr("NumPy archive (*.npz)"),
                       [&workbench, array = workbench.shown().array](const QString& target) {
                           exportEntries(workbench, array, target);
                       });
    });
    return action;
}

} // namespace tg::ui
