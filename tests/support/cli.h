#pragma once

#include <string>
#include <vector>

namespace tg::test {

struct CliResult {
    int status = -1; ///< -1 if it crashed, or had to be stopped.
    std::string out;
    std::string err;
};

/// Runs tensorglass-cli, with `environment` ("NAME=value") added to ours.
CliResult runCli(const std::vector<std::string>& arguments, const std::vector<std::string>& environment = {});

} // namespace tg::test
