#pragma once

#include "core/io/bytes/byte_source.h"
#include "core/io/http/fields.h"
#include "core/io/http/resource.h"

namespace tg::http {

/// Each read is a range request, whose answer must be of `version`.
ByteSourcePtr rangedSource(std::shared_ptr<const Resource> resource, Version version);

} // namespace tg::http
