#pragma once

#include "core/formats/vineyard/client/cluster.h"
#include "core/formats/vineyard/partitions.h"

namespace tg::vineyard {

/// An array that reads each partition from its own instance: mapped if we share that one's memory,
/// and else fetched. It connects to nothing until it is read.
Array valuesOf(const Partitions& partitions, const ClusterPtr& cluster, const Job& job);

} // namespace tg::vineyard
