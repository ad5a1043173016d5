// An accumulator as the next A
// With Shape<_2,_2,_1> the warps would have to trade through shared memory.
auto qk = make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN{}, Layout<Shape<_4,_1,_1>>{});
auto pv = make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN{}, Layout<Shape<_4,_1,_1>>{});
