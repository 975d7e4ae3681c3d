#include "ui/views/view.h"

#include "core/formats/registry.h"
#include "ui/state/axis_text.h"

namespace tg::ui {

QString scaleTitle(const ArrayRef& shown) {
    const QString title = valueTitle(*shown.array);
    const bool isRaw = shown.source && shown.source->traits().interpretation.isRaw;
    return isRaw && !title.isEmpty() ? QObject::tr("%1, as stored").arg(title) : title;
}

bool leavesStalePicture(const Error& error, const Location& source) {
    const Scheme* scheme = schemeOf(source);
    return error.kind() == ErrorKind::Changed && (!scheme || scheme->digest);
}

} // namespace tg::ui
