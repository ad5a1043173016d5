#include "core/cute/layout/flat_layout.hpp"
#include "gpu/verify/judge.hpp"
#include "gpu/verify/verification.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/inputs.hpp"
#include "tests/support/product_terms.hpp"

#include <algorithm>
#include <random>

namespace warplens {
namespace {

Evidence recordedEvidence(const std::string& block, const std::string& atom) {
    const Claim claim = claimOf(valueOf(block), atom, catalogue());
    return verifyByRecordings({&claim, 1}, builtInRecordings()).verdicts.at(0).evidence.value();
}

/// The product terms that 32-thread layouts predict, straight from the definition of a matrix product.
TermSet predictedBy(const MmaLayouts& layouts) {
    PerOperand<std::multimap<std::int64_t, std::int32_t>> slotsByIndex;
    for (const Operand operand : mmaOperands) {
        const FlatLayout tv(layouts.tv[operand]);
        for (std::int64_t i = 0; i < tv.size(); ++i) {
            slotsByIndex[operand].emplace(tv(i), i % 32 * (tv.size() / 32) + i / 32);
        }
    }
    const auto [m, n, k] = layouts.shape.items;
    TermSet terms;
    for (const auto& [indexA, a] : slotsByIndex[Operand::A]) {
        for (const auto& [indexB, b] : slotsByIndex[Operand::B]) {
            if (indexA / m == indexB / n && indexA / m < k) {
                for (auto [d, end] = slotsByIndex[Operand::C].equal_range(indexA % m + indexB % n * m); d != end; ++d) {
                    terms.insert({a, b, d->second});
                }
            }
        }
    }
    return terms;
}

/// The same function with every mode split into twos, and each stride passed through `change`.
template <class Change>
Layout withBitStrides(const Layout& layout, const Change& change) {
    IntTuple::Modes shapes;
    IntTuple::Modes strides;
    for (std::size_t mode = 0; mode < 2; ++mode) {
        const FlatLayout flat(layout[mode]);
        IntTuple::Modes bits;
        for (std::int64_t bit = 1; bit < flat.size(); bit *= 2) {
            bits.emplace_back(Integer::fixed(change(flat(bit))));
        }
        shapes.emplace_back(IntTuple::Modes(bits.size(), Integer::fixed(2)));
        strides.emplace_back(bits);
    }
    return {IntTuple(shapes), IntTuple(strides)};
}

} // namespace

TEST_CASE("every atom matches what an H200 did, and so do the built-in recordings") {
    const std::vector<Recording>& recordings = builtInRecordings();
    REQUIRE_FALSE(recordings.empty());
    const std::vector<MeasuredForm> forms = measuredForms();
    CHECK(forms.size() == 84);
    for (const MeasuredForm& form : forms) {
        CAPTURE(form.name);
        const Claim claim = claimOf(valueOf(form.name), "", catalogue());
        const Measurement measurement = measurementOf(wiringOf(termsOf(form), slotsOf(form)));
        Evidence evidence{.matches = true};
        claim.checks.at(0).judge(measurement, evidence);
        CHECK(evidence.matches);
        CHECK(evidence.renamed.empty());
        CHECK((recordings.front().find(form.ptx) == measurement));
    }
    CHECK(recordingFromJson(recordingToJson(recordings.front())) == recordings.front());
}

TEST_CASE("swapping two value strides of A fails in the two quarters that changed places") {
    const Evidence evidence = recordedEvidence(swappedBlock, f16Atom);
    CHECK_FALSE(evidence.matches);
    CHECK(evidence.source == Evidence::Source::RecordedEarlier);
    CHECK(evidence.differences.size() == 128);
    for (const auto& [where, claimed, measured, numbers] : evidence.differences) {
        CHECK(where.grid == 0);
        CHECK((where.cell.row < 8) != (where.cell.col < 8));
        CHECK(claimed.at(0).thread == measured.at(0).thread);
        CHECK(measured.at(0).value - claimed.at(0).value == (where.cell.row < 8 ? 2 : -2));
    }
}

TEST_CASE("CuTe 4.3.5's own B layout for the 4-bit 16x8x32 atom fails") {
    const Evidence evidence = recordedEvidence(s4BlockOfCute, s4Atom);
    CHECK_FALSE(evidence.matches);
    CHECK(evidence.differences.size() == 256 - 32); // Only k = 0…3 is right.
    CHECK(std::ranges::all_of(evidence.differences,
                              [](const Difference& difference) { return difference.where.grid == 1; }));
}

TEST_CASE("a claim that passes only by renaming k is reported as that") {
    const std::string renamedK = replaced(replaced(f16Block, "((_32,_1),(_16,_8,_128))", "((_64,_1),(_16,_8,_32))"),
                                          "((_16,_1),(_8,_64))", "((_32,_1),(_8,_16))");
    const Evidence renamed = recordedEvidence(renamedK, f16Atom);
    CHECK(renamed.matches);
    CHECK(renamed.renamed == std::vector<std::string>{"k"});
    CHECK_CONTAINS(summary(renamed), "only after renaming k");
}

TEST_CASE("wrong lanes, wrong operand order and values outside the tile all fail") {
    const std::string volta = "SM70_8x8x4_F32F16F16F32_TN";
    const auto [block, atom] = GENERATE_REF(table<std::string, std::string>({
        {replaced(toString(valueOf(volta)), "(_4,_2):(_1,_16)", "_8:_1"), volta},
        {"SM70_8x8x4_F32F16F16F32_NT", volta},
        {replaced(f16Block, "_128", "_256"), f16Atom},
        {replaced(f16Block, "_128", "_-128"), f16Atom},
    }));
    const Evidence evidence = recordedEvidence(block, atom);
    CHECK_FALSE(evidence.matches);
    CHECK_FALSE(evidence.differences.empty());
}

TEST_CASE("a claim matches exactly when it predicts the measured product terms") {
    const std::vector<MeasuredForm> forms = measuredForms();
    const MeasuredForm& form = *std::ranges::find(forms, "SM80_16x8x8_F32F16F16F32_TN", &MeasuredForm::name);
    const TermSet measured = setOf(termsOf(form));
    const Wiring wiring = wiringOf(termsOf(form), slotsOf(form));
    std::mt19937 random(1);
    std::map<bool, int> outcomes;
    for (int round = 0; round < 300; ++round) {
        // Exchange two coordinate bits of one axis, in each operand that has it or in only some.
        const MmaLayouts catalogued = catalogue().mma(form.name).layouts;
        MmaLayouts claimed = catalogued;
        const Axis axis = mmaAxes[random() % 3];
        const std::int64_t first = 1 << random() % 3;
        const std::int64_t second = 1 << random() % 3;
        for (const Operand operand : mmaOperands) {
            if ((rowAxis(operand) == axis || columnAxis(operand) == axis) && random() % 3 != 0) {
                const std::int64_t unit = rowAxis(operand) == axis ? 1 : claimed.shape[rowAxis(operand)];
                claimed.tv[operand] = withBitStrides(claimed.tv[operand], [&](std::int64_t stride) {
                    return stride == first * unit || stride == second * unit ? (first + second) * unit - stride
                                                                             : stride;
                });
            }
        }
        CAPTURE(toString(MmaAtom{claimed}));
        Evidence evidence{.matches = true};
        judgeWiring(placementsInWarp(claimed), placementsInWarp(catalogued), wiring, evidence);
        CHECK(evidence.matches == (predictedBy(claimed) == measured));
        CHECK(evidence.matches == evidence.differences.empty());
        CHECK(evidence.renamed.empty() == (!evidence.matches || sameOwnership(claimed, catalogued)));
        ++outcomes[evidence.matches];
    }
    CHECK(outcomes[true] > 50);
    CHECK(outcomes[false] > 50);
}

TEST_CASE("product terms that are no matrix product are refused") {
    const MeasuredForm form = measuredForms().front();
    std::vector<ProductTerm> terms = termsOf(form);
    SECTION("one is missing") {
        terms.pop_back();
    }
    SECTION("one goes astray") {
        terms.front().d = terms.back().d;
    }
    CHECK_THROWS_AS(wiringOf(terms, slotsOf(form)), GpuError);
}

TEST_CASE("a claim needs one named atom of the right sizes") {
    const auto [source, atom, words] = GENERATE(table<std::string, std::string, std::string>({
        {swappedBlock, "", "--atom " + f16Atom},
        {f16Block, "SM80_16x8x8_F16F16F16F16_TN", "its shape is 16×8×8"},
        {f16Block, "SM80_16x8x16_F16F16F16F16", "did you mean " + f16Atom},
        {replaced(f16Block, "_32:_1", "_32:_2"), f16Atom, "does not divide a warp"},
        {"(4,8):(1,4)", "", "this is a layout"},
    }));
    CHECK_CONTAINS(
        describe(errorOf([text = source, name = atom] { return claimOf(valueOf(text), name, catalogue()); })), words);
}

} // namespace warplens
