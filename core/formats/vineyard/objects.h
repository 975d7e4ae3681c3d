#pragma once

#include "core/formats/vineyard/client/cluster.h"
#include "core/formats/vineyard/partitions.h"

namespace tg::vineyard {

struct DescribedObject {
    ArrayPtr array;
    int64_t missingStrings = 0; ///< They read as empty ones.
};

/// Describes any object of the store. One that is no tensor, or is damaged, is Unreadable.
DescribedObject describeObject(const std::string& name, bool isNameInStore, const Json& object,
                               const ClusterPtr& cluster, const Job& job);

/// For a tensor that lies on one instance, whose key is its name or, if `isKeyAnId`, its id.
PythonRecipe clientRecipe(bool isKeyAnId);

/// An array that reads each partition from its own instance: mapped if we share that one's memory,
/// and else fetched. It connects to nothing until it is read.
Array valuesOf(const Partitions& partitions, const ClusterPtr& cluster, const Job& job);

} // namespace tg::vineyard
