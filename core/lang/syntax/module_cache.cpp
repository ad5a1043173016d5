#include "core/lang/syntax/module_cache.hpp"

#include "core/lang/syntax/python_parser.hpp"
#include "core/lang/syntax/token_stream.hpp"

namespace warplens {

/// Each member views the one before it.
struct ModuleCache::Header {
    Header(std::string_view source, std::size_t place) : index(place), text(source) {}

    std::size_t index;
    std::string text;
    CleanText clean = CleanText::forCompiler(text, (index + 1) * spansPerFile);
    std::vector<Token> tokens = tokenize(clean, clean.text(), Language::Cpp);
};

std::shared_ptr<const std::vector<Token>> ModuleCache::tokensOf(const IncludedFile& file, std::size_t index) {
    const std::scoped_lock lock(m_mutex);
    std::shared_ptr<const Header>& kept = m_headers[file.name];
    if (!kept || kept->index != index || kept->text != file.text) {
        kept = std::make_shared<const Header>(file.text, index);
    }
    return {kept, &kept->tokens};
}

std::shared_ptr<const std::vector<Statement>> ModuleCache::statementsOf(const IncludedFile& file, std::size_t index) {
    const std::scoped_lock lock(m_mutex);
    Module& kept = m_modules[file.name];
    if (!kept.statements || kept.index != index || kept.text != file.text) {
        const CleanText text = CleanText::forCompiler(file.text, (index + 1) * spansPerFile);
        std::vector<Token> tokens = tokenize(text, text.text(), Language::Python);
        makeBareIntegersStatic(tokens);
        TokenStream stream(tokens);
        auto statements = std::make_shared<const std::vector<Statement>>(parsePython(stream, text, false));
        kept = {std::string(file.text), index, std::move(statements)};
    }
    return kept.statements;
}

} // namespace warplens
