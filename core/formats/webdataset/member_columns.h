#pragma once

#include "core/formats/webdataset/members.h"

namespace tg::webdataset {

/// `key`, a column for each suffix, and derived ones for the fields of JSON members. There is some sample.
std::vector<Array> columnsOf(std::vector<RunPtr> runs, Job& job);

} // namespace tg::webdataset
