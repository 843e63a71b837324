#include "tokens.h"

#include <clang/Basic/IdentifierTable.h>
#include <clang/Lex/Lexer.h>

namespace gpulab::emulator {
namespace {

std::string token_line(const clang::Token& token, clang::IdentifierTable& names) {
    if (token.is(clang::tok::raw_identifier)) {
        // It lacks any backslash that joins two lines.
        std::string name = token.getRawIdentifier().str();
        std::erase_if(name, [](char c) { return c == '\\' || c == '\r' || c == '\n'; });
        const bool is_keyword = names.get(name).getTokenID() != clang::tok::identifier;
        return (is_keyword ? "keyword " : "name ") + name + '\n';
    }
    const char* symbol = clang::tok::getPunctuatorSpelling(token.getKind());
    return symbol != nullptr ? std::string("symbol ") + symbol + '\n' : "literal \n";
}

} // namespace

std::string list_tokens(const std::string& texts) {
    clang::LangOptions language;
    language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = language.CPlusPlus17 = 1;
    language.CUDA = language.LineComment = language.Bool = language.RawStringLiterals = 1;
    clang::IdentifierTable names(language);
    std::string lines;
    for (std::size_t at = 0, end = 0; (end = texts.find('\0', at)) != texts.npos; at = end + 1) {
        clang::Lexer lexer({}, language, &texts[at], &texts[at], &texts[end]);
        bool is_in_directive = false;
        clang::Token token{};
        for (lexer.LexFromRawLexer(token); token.isNot(clang::tok::eof);
             lexer.LexFromRawLexer(token)) {
            if (token.isAtStartOfLine()) {
                lines += is_in_directive ? "symbol ;\n" : "";
                is_in_directive = token.is(clang::tok::hash);
            }
            lines += token_line(token, names);
        }
        lines += is_in_directive ? "symbol ;\n\n" : "\n";
    }
    return lines;
}

} // namespace gpulab::emulator
