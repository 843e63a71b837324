#include "files.h"

#include <clang/Basic/LangOptions.h>
#include <clang/Lex/Lexer.h>
#include <source_owner.h>

#include <algorithm>

namespace gpulab::emulator {
namespace {

// Every line keeps its number.
void join_launch_brackets(std::string& text) {
    clang::LangOptions language;
    language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = language.LineComment = 1;
    language.RawStringLiterals = language.CUDA = 1;
    const std::string original = text;
    clang::Lexer lexer({}, language, original.data(), original.data(),
                       original.data() + original.size());
    bool is_in_launch = false;
    bool follows_operator = false;
    for (clang::Token token; !lexer.LexFromRawLexer(token);) {
        const std::size_t start = lexer.getCurrentBufferOffset() - token.getLength();
        const char sign = is_in_launch ? '>' : '<';
        const std::size_t end =
            std::min(text.find_first_not_of(sign + std::string(" \t\r\n"), start), text.size());
        const auto first = text.begin() + static_cast<std::ptrdiff_t>(start);
        const auto last = text.begin() + static_cast<std::ptrdiff_t>(end);
        if (*first == sign && !follows_operator && std::count(first, last, sign) == 3 &&
            (!is_in_launch || text[end] == '(')) {
            std::stable_partition(first, last, [&](char letter) { return letter == sign; });
            is_in_launch = !is_in_launch;
        }
        is_in_launch = is_in_launch && !token.is(clang::tok::semi);
        follows_operator =
            token.is(clang::tok::raw_identifier) && token.getRawIdentifier() == "operator";
    }
}

class ProgramFile : public llvm::vfs::File {
public:
    explicit ProgramFile(std::unique_ptr<File> file) : file_(std::move(file)) {}

    llvm::ErrorOr<llvm::vfs::Status> status() override { return file_->status(); }
    std::error_code close() override { return file_->close(); }
    llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine& name,
                                                                 std::int64_t size,
                                                                 bool ends_in_null,
                                                                 bool may_change) override {
        auto buffer = file_->getBuffer(name, size, ends_in_null, may_change);
        if (!buffer) {
            return buffer;
        }
        std::string text = (*buffer)->getBuffer().str();
        join_launch_brackets(text);
        return llvm::MemoryBuffer::getMemBufferCopy(text, name);
    }

private:
    std::unique_ptr<File> file_;
};

class Files : public llvm::vfs::ProxyFileSystem {
public:
    explicit Files(const UnsupportedNames& unsupported)
        : ProxyFileSystem(llvm::vfs::getRealFileSystem()), unsupported_(unsupported) {}

    llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>>
    openFileForRead(const llvm::Twine& path) override {
        auto file = ProxyFileSystem::openFileForRead(path);
        if (file && unsupported_.is_of_toolkit(path.str())) {
            return std::make_error_code(std::errc::no_such_file_or_directory);
        }
        if (file && owner_of(path.str()) == Owner::program && !path.str().ends_with(".pch")) {
            return std::make_unique<ProgramFile>(std::move(*file));
        }
        return file;
    }
    llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine& path) override {
        auto found = ProxyFileSystem::status(path);
        return found && !found->isDirectory() && unsupported_.is_of_toolkit(path.str())
                   ? std::make_error_code(std::errc::no_such_file_or_directory)
                   : found;
    }

private:
    const UnsupportedNames& unsupported_;
};

} // namespace

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>
files_for_clang(const UnsupportedNames& unsupported) {
    return llvm::makeIntrusiveRefCnt<Files>(unsupported);
}

} // namespace gpulab::emulator
