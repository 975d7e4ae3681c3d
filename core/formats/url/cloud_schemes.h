#pragma once

#include "core/formats/format.h"

namespace tg {

extern const Scheme hubScheme;
extern const Scheme s3Scheme;
extern const Scheme gsScheme;
/// It only refuses: a Location is a path if it names a file of this machine.
extern const Scheme fileScheme;

/// Whether it is an http(s) link that `hubScheme` opens, such as that of a model's page.
bool isHubPage(const Location& location);

} // namespace tg
