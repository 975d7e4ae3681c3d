#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace tg::ui {

class Workbench;

/// Indices in rising order, by the name of the array that holds the samples, as in Edits.
using SamplesByArray = std::map<std::string, std::vector<int64_t>>;

/// Whether an audit that covers the session's samples has finished, and still holds.
bool hasFinishedAudit(Workbench& workbench);

/// What "everything but the findings" leaves out of their source. One of each group of copies stays, and it
/// is one that the user has not excluded. Nothing unless `hasFinishedAudit`.
std::optional<SamplesByArray> auditFindings(Workbench& workbench);

} // namespace tg::ui
