#pragma once

namespace tg::ui {

class SourceTree;
class SourceTreeModel;

/// Gives each row its context menu. The tree must lie in a Workbench by the time that one opens.
void offerTreeMenu(SourceTree& tree, const SourceTreeModel& model);

} // namespace tg::ui
