#pragma once

#include <QUrl>

#include <optional>
#include <string>

// Where the Hugging Face Hub is and who the user is there, by the rules of its own client.
namespace tg::http {

/// HF_ENDPOINT or else https://huggingface.co, without a final "/". Invalid if it is no http(s) URL.
QUrl hubEndpoint();

struct Token {
    std::string text;
    std::string source; ///< A variable's name or a file's, for messages.
};

/// Nothing unless `url` is on the Hub for which the user has a token.
std::optional<Token> hubTokenFor(const QUrl& url);

/// The endpoint, or huggingface.co.
bool isOnHub(const QUrl& url);

} // namespace tg::http
