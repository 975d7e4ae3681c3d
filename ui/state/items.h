#pragma once

#include "ui/state/intents.h"
#include "ui/state/view_kind.h"

// One picture or list of an array of them is shown as an array of its own, under a name such as "images[12]".
namespace tg::ui {

/// Whether choosing this view for the array means to see one of its items in it.
bool opensItemOf(const QString& view, const Array& array);
/// Whether choosing this view for an item means to go back to all of them.
bool leavesItem(const QString& view, const ArrayRef& shown);

/// As `Source::require`, but an item that cannot be read is an Unreadable array, from which the user can step
/// on. It does not read `known` again if that is still the item.
ArrayRef requireArray(const Location& location, const SourcePtr& source, const std::string& name, Job& job,
                      const ArrayRef& known = {});

/// If the flags pick one item of `array`, by their slice or their view: the flags that show that item.
std::optional<ShowAs> flagsForItem(const ShowAs& flags, const Array& array);

} // namespace tg::ui
