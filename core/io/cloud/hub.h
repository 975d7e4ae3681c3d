#pragma once

#include "core/io/cloud/listed_folder.h"

namespace tg::cloud {

/// A place in a repository of the Hugging Face Hub.
struct HubAddress {
    std::string type; ///< "models", "datasets" or "spaces".
    std::string repository;
    std::string revision = "main";
    std::string path;

    /// Of "hf://[datasets/]owner/name[@revision][/path]". Throws Usage.
    static HubAddress parse(const std::string& address);
    /// Of a link to a repository's page, or to a folder's or a file's, on the public Hub or at HF_ENDPOINT.
    static std::optional<HubAddress> ofPage(const std::string& link);

    bool operator==(const HubAddress&) const = default;
};

/// The files of the commit that the revision stands for now.
Volume hubVolume(const HubAddress& address, const std::shared_ptr<http::Client>& client, Job& job);

} // namespace tg::cloud
