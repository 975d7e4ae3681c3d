#include "tests/support/files.h"

#include <QFile>

#include <algorithm>
#include <filesystem>

namespace tg::test {

std::string fixture(const std::string& name) {
    return TENSORGLASS_FIXTURES "/" + name;
}

std::vector<std::string> describedFixtures() {
    constexpr std::string_view suffix = ".expected.json";
    std::vector<std::string> names;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(TENSORGLASS_FIXTURES)) {
        const std::string name = entry.path().lexically_relative(TENSORGLASS_FIXTURES);
        if (name.ends_with(suffix))
            names.push_back(name.substr(0, name.size() - suffix.size()));
    }
    std::ranges::sort(names);
    return names;
}

std::string program(const std::string& name) {
    return TENSORGLASS_PROGRAMS "/" + name;
}

std::string fashionMnist(const std::string& name) {
    return "/usr/share/datasets/fashion-mnist/" + name;
}

std::string readFile(const std::string& path) {
    QFile file(QString::fromStdString(path));
    if (!file.open(QIODevice::ReadOnly))
        throw std::runtime_error("cannot read " + path);
    return file.readAll().toStdString();
}

void writeFile(const std::string& path, std::string_view bytes) {
    QFile file(QString::fromStdString(path));
    if (!file.open(QIODevice::WriteOnly) || file.write(bytes.data(), std::ssize(bytes)) != std::ssize(bytes))
        throw std::runtime_error("cannot write " + path);
}

std::string Scratch::path(const std::string& name) const {
    return m_folder.path().toStdString() + (name.empty() ? "" : "/" + name);
}

std::string Scratch::write(const std::string& name, std::string_view bytes) const {
    std::filesystem::create_directories(std::filesystem::path(path(name)).parent_path());
    writeFile(path(name), bytes);
    return path(name);
}

} // namespace tg::test
