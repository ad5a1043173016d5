#include "core/base/examples.hpp"
#include "core/cute/atoms/instantiate.hpp"
#include "core/cute/atoms/recognition.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/data.hpp"
#include "tests/support/inputs.hpp"

#include <set>

namespace warplens {

using Words = std::vector<std::string>;

TEST_CASE("each atom has the instruction that the H200 ran for it, and is found by it") {
    for (const MeasuredForm& form : measuredForms()) {
        CAPTURE(form.name);
        CHECK(catalogue().mma(form.name).instruction->ptx == form.ptx);
        CHECK(sameOwnership(catalogue().mma(form.ptx).layouts, catalogue().mma(form.name).layouts));
    }
    CHECK(catalogue().mma("mma.sync.aligned.m16n8k32.row.col.satfinite.s32.u8.s8.s32").instruction->name ==
          "SM80_16x8x32_S32U8S8S32_TN_SATURATE");
}

TEST_CASE("a search needs every word, in any case") {
    const CatalogueEntry& entry = *catalogue().find("SM80_16x8x16_F32BF16BF16F32_TN");
    CHECK(matchesQuery(entry, "bf16 AMPERE m16n8k16"));
    CHECK_FALSE(matchesQuery(entry, "bf16 hopper"));
}

TEST_CASE("a printed block is recognised by its layouts") {
    const auto recognised = [](const std::string& block) {
        return recognise(valueOf(block).as<MmaAtom>().layouts, catalogue());
    };
    const Words sharing{f16Atom, "SM80_16x8x16_F32F16F16F32_TN", "SM80_16x8x16_F32BF16BF16F32_TN"};
    CHECK(recognised(f16Block).exact == sharing);
    CHECK(recognised(
              replaced(f16Block, "(_2,_2,_2)):((_32,_1),(_16,_8,_128))", "(_2,_1,_2,_2)):((_32,_1),(_16,_0,_8,_128))"))
              .exact == sharing);

    const Recognition wrong = recognised(swappedBlock);
    CHECK(wrong.exact.empty());
    CHECK(wrong.candidates.front() == f16Atom);
    CHECK(atomToOffer(wrong, "").empty());
    CHECK(atomToOffer(wrong, sharing[1]) == sharing[1]);

    const Recognition cutes = recognised(s4BlockOfCute);
    CHECK(cutes.exact.empty());
    CHECK(cutes.misprinted.size() == 8);
    CHECK(atomToOffer(cutes, f16Atom) == s4Atom);
}

TEST_CASE("every example has a title and a picture") {
    CHECK(builtInExamples().front().source == f16Block);
    for (const Example& example : builtInExamples()) {
        CAPTURE(example.source);
        CHECK_FALSE(example.title.empty());
        // A trace needs a compiler, so the window's tests draw those.
        if (example.view != "trace") {
            CHECK_FALSE(figureOf(example.source).grids.empty());
        }
    }
}

TEST_CASE("a catalogue that has not listed its atoms finds each family's by name, shape and instruction") {
    std::set<std::string> seen;
    for (const CatalogueEntry& entry : catalogue().entries()) {
        if (seen.insert(entry.group + entry.ptx.substr(0, 5)).second) {
            CAPTURE(entry.name);
            CHECK(Catalogue().require(entry.name).name == entry.name);
            if (entry.kind == AtomKind::Mma) {
                const Catalogue fresh;
                CHECK(std::ranges::count(fresh.entriesNear(mmaAtomOf(entry).layouts.shape), entry.name,
                                         &CatalogueEntry::name) == 1);
            }
            CHECK((entry.ptx.empty() || Catalogue().findInstruction(entry.ptx) != nullptr));
        }
    }
}

} // namespace warplens
