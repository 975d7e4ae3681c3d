#include "core/formats/text_table/text_table.h"

namespace tg {

const Format csvFormat{[](const Input&, Job&) { return false; }, nullptr};
const Format jsonLinesFormat{[](const Input&, Job&) { return false; }, nullptr};

} // namespace tg
