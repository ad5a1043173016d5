#include "core/lang/syntax/module_cache.hpp"

#include "core/lang/source/lexer.hpp"
#include "core/lang/syntax/python_parser.hpp"
#include "core/lang/syntax/token_stream.hpp"

namespace warplens {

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
