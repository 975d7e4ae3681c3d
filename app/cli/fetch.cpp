#include "core/datasets/fetch.h"

#include "app/cli/command.h"
#include "app/cli/terminal.h"
#include "core/text/text.h"

namespace tg::cli {
namespace {

void reportFile(const FetchStatus& status) {
    if (status.stage != FetchStage::Ready)
        return;
    const TransferProgress& transfer = status.transfer;
    printLine(status.file + ": " +
              (transfer.bytes == 0 ? "verified"
                                   : fmt::format("{} at {}/s, verified", formatBytes(transfer.bytes),
                                                 formatBytes(transfer.bytesPerSecond))));
    if (status.flaw)
        printDiagnostic(
            fmt::format("warning: other programs may not read {}, which could not be packed anew: {}",
                        status.file, status.flaw->message()));
}

class Fetch final : public Command {
public:
    Description describe() const override {
        return {"fetch", "Download and verify a dataset, and print its folder as the last line",
                "  tensorglass-cli fetch --list\n  tensorglass-cli audit \"$(tensorglass-cli fetch mnist | "
                "tail -1)\""};
    }

    void declare(Arguments& arguments) override {
        arguments.optional("DATASET", "", m_name, "Such as mnist, fashion-mnist or cifar-10");
        arguments.flag("--list", m_list, "Print the catalogue instead");
        arguments.repeated("--mirror", "URL", m_mirrors,
                           "A folder with the files, in place of the catalogue's. Several are tried in turn");
        arguments.optional("--cache-dir", "DIR", m_cacheFolder,
                           "Where datasets are kept (default: tensorglass in the XDG cache folder)");
    }

    ExitStatus run(Job& job) override {
        if (m_list) {
            list();
            return ExitStatus::Success;
        }
        if (!m_name)
            fail(ErrorKind::Usage, "name a dataset, such as mnist; --list shows them all");
        const CatalogueEntry& entry = catalogueEntry(*m_name);
        printLine(fmt::format("{}, by {}. Licence: {}", entry.title, entry.credit, entry.licence));
        printLine(fetchDataset(entry,
                               {.cacheFolder = m_cacheFolder.value_or(""),
                                .mirrors = {m_mirrors.begin(), m_mirrors.end()},
                                .report = reportFile},
                               job));
        return ExitStatus::Success;
    }

private:
    void list() const {
        std::vector<std::vector<std::string>> rows{
            {"name", "train", "test", "classes", "download", "cached", "licence"}};
        for (const CatalogueEntry& entry : catalogue()) {
            rows.push_back({entry.name, formatCount(entry.trainCount), formatCount(entry.testCount),
                            std::to_string(entry.classes.size()),
                            entry.downloadBytes() > 0 ? formatBytes(entry.downloadBytes()) : "-",
                            isCached(entry, m_cacheFolder.value_or("")) ? "yes" : "no", entry.licence});
        }
        printTable(rows);
    }

    std::optional<std::string> m_name;
    std::vector<std::string> m_mirrors;
    std::optional<std::string> m_cacheFolder;
    bool m_list = false;
};

} // namespace

std::unique_ptr<Command> fetchCommand() {
    return std::make_unique<Fetch>();
}

} // namespace tg::cli
