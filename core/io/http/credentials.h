#pragma once

#include <string>

class QUrl;

namespace tg::http {

class Reply;

/// The same scheme, host and port.
bool haveSameOrigin(const QUrl& a, const QUrl& b);

/// The Authorization header for `url`, from its own user and password or else from a token of the
/// user's that is meant for its origin. Empty if there is none.
std::string authorizationFor(const QUrl& url);

/// What a user who was denied `url` can do about it.
std::string adviceOnAccess(const QUrl& url);

/// Throws PermanentError if the reply to `url` is one of the Hugging Face Hub's refusals.
void explainHubRefusal(const Reply& reply, const QUrl& url);

} // namespace tg::http
