#pragma once

#include "core/samples/curation/edits.h"
#include "core/samples/dataset.h"
#include "core/samples/fingerprints.h"
#include "ui/state/array_ref.h"

#include <QObject>

namespace tg::ui {

class Workbench;

/// Makes the user's edits of samples, and has them saved and shown. Use it on the GUI thread only.
class Curator : public QObject {
public:
    /// Alters what has been decided about one sample. It runs later and on a worker, so it must own what it
    /// uses.
    using Change = std::function<void(const SampleRef& sample, SampleEdit& edit)>;

    /// The window's own, which is made when it is first asked for.
    static Curator& of(Workbench& workbench);

    /// One step for Undo, under a title such as "Exclude 12 samples". `dataset` has any splits of the source
    /// of `readIn`, and `samples` are places in it. It returns at once; steps are made in the order of the
    /// calls, and the user is told of one that cannot be, as when the source has been reloaded since.
    virtual void edit(const QString& title, const ArrayRef& readIn, const Dataset& dataset,
                      std::vector<SampleRef> samples, Change change) = 0;

protected:
    using QObject::QObject;
};

} // namespace tg::ui
