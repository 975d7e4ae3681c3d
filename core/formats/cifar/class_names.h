#pragma once

#include "core/formats/cifar/batch.h"

namespace tg::cifar {

/// By the name of the array of labels.
using ClassNames = std::map<std::string, std::shared_ptr<const Categories>>;

/// The files beside such a batch that name its classes.
std::vector<std::string> metaFilesOf(const BatchName& batch);

/// What one of those files says.
ClassNames classNamesIn(const std::string& key, const ByteSourcePtr& file, Job& job);

ClassNames publishedClassNames(int classes);

} // namespace tg::cifar
