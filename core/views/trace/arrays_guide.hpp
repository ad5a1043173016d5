#pragma once

#include "core/figure/model/guide.hpp"
#include "core/views/trace/sheets.hpp"

namespace warplens::trace {

/// Explains a figure whose first grid has the threads, and whose others are the sheets.
class ArraysGuide : public Guide {
public:
    /// `steps` are those that are drawn, ascending.
    ArraysGuide(std::shared_ptr<const Timeline> timeline, std::vector<Sheet> sheets, std::vector<std::size_t> steps)
        : m_timeline(std::move(timeline)), m_sheets(std::move(sheets)), m_steps(std::move(steps)) {}

    [[nodiscard]] std::optional<CellRef> cellOf(Element element) const;
    [[nodiscard]] std::optional<Element> elementAt(const CellRef& ref) const;

    [[nodiscard]] std::vector<CellRef> linksOf(const Figure& figure, const CellRef& ref) const override;
    [[nodiscard]] Inspection explain(const Figure& figure, const CellRef& ref) const override;
    [[nodiscard]] Inspection explainThread(const Figure& figure, std::int32_t thread) const override;
    [[nodiscard]] std::vector<Arrow> arrowsOf(const Figure& figure, const Selection& selection) const override;
    [[nodiscard]] std::optional<CellRef> cellNamed(std::string_view name) const override;

private:
    [[nodiscard]] std::size_t lastStep() const { return m_steps.empty() ? 0 : m_steps.back(); }
    [[nodiscard]] std::string nameOf(Element element) const;
    /// Of the value that the element has after the steps that are drawn.
    [[nodiscard]] std::vector<Element> sourcesOf(Element element) const;
    [[nodiscard]] std::string historyLine(Element element, std::span<const Touch> alike) const;

    std::shared_ptr<const Timeline> m_timeline;
    std::vector<Sheet> m_sheets;
    std::vector<std::size_t> m_steps;
};

} // namespace warplens::trace
