#pragma once

#include <string>

class QUrl;

namespace tg::http {

/// The same scheme, host and port.
bool haveSameOrigin(const QUrl& a, const QUrl& b);

/// The Authorization header for `url`, from its own user and password or else from a token in the
/// environment that is meant for its origin. Empty if there is none.
std::string authorizationFor(const QUrl& url);

/// What a user who was denied `url` can do about it.
std::string adviceOnAccess(const QUrl& url);

/// A location as it may be shown or stored: a URL loses its user, password and query, any of which may be
/// a secret. Paths and Vineyard's addresses stay as they are.
std::string withoutSecrets(const std::string& location);

/// The same for text that is meant as a URL, though its scheme may be missing or mistyped.
std::string addressWithoutSecrets(const std::string& address);

} // namespace tg::http
