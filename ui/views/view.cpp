#include "ui/views/view.h"

#include "ui/state/axis_text.h"

namespace tg::ui {

QString scaleTitle(const ArrayRef& shown) {
    const QString title = valueTitle(*shown.array);
    const bool isRaw = shown.source && shown.source->traits().interpretation.isRaw;
    return isRaw && !title.isEmpty() ? QObject::tr("%1, as stored").arg(title) : title;
}

} // namespace tg::ui
