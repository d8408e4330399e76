// The two activations that take most time, for AVX-512. It looks up one of 32 floats as quickly as it multiplies, so a
// table with a short polynomial takes a third fewer instructions than vector_math.inl, within the same bounds.
#pragma once

#include "onnxlite/backends/cpu/isa/vector.hpp"

#if ONNXLITE_HAS_AVX512

ONNXLITE_TARGET_AVX512
namespace onnxlite::detail::isa_avx512 {

/// 2^(j / 32).
alignas(64) inline constexpr float roots_of_two[32] = {
    1,          1.0218972F, 1.0442737F, 1.0671405F, 1.0905077F, 1.1143868F, 1.1387886F, 1.1637249F,
    1.1892071F, 1.2152474F, 1.2418578F, 1.269051F,  1.2968396F, 1.3252367F, 1.3542556F, 1.38391F,
    1.4142135F, 1.4451808F, 1.4768262F, 1.5091645F, 1.5422108F, 1.5759809F, 1.6104903F, 1.6457555F,
    1.6817929F, 1.7186193F, 1.7562522F, 1.7947091F, 1.8340081F, 1.8741677F, 1.9152066F, 1.9571441F};

/// The standard normal distribution function at (j + r) / 2.75, for |r| <= 1/2, is the sum of `[i][j % 32] * r^i`. Each
/// piece interpolates it at five Chebyshev points, but those at j = -15 and 15, which are 0 and 1.
alignas(64) inline constexpr float normal_pieces[5][32] = {
    // clang-format off
    {0.5F, 0.6419352F, 0.76647055F, 0.86234355F, 0.92710245F, 0.9654818F, 0.9854385F, 0.9945432F, 0.9981876F,
     0.99946743F, 0.9998617F, 0.99996835F, 0.9999936F, 0.99999887F, 0.9999998F, 1, 0, 0, 1.7817543e-7F, 1.1377776e-6F,
     6.395907e-6F, 3.1671243e-5F, 1.3825696e-4F, 5.32576e-4F, 1.8124072e-3F, 5.4567787e-3F, 0.014561477F,
     0.034518175F, 0.07289757F, 0.13765645F, 0.23352945F, 0.35806477F},
    {0.14506869F, 0.13578786F, 0.11135828F, 0.08001245F, 0.050369173F, 0.02778066F, 0.013424198F, 5.6832843e-3F,
     2.1080077e-3F, 6.850194e-4F, 1.9502343e-4F, 4.8642833e-5F, 1.062902e-5F, 2.0347147e-6F, 3.4122638e-7F, 0, 0, 0,
     3.4122638e-7F, 2.0347147e-6F, 1.062902e-5F, 4.8642833e-5F, 1.9502343e-4F, 6.850194e-4F, 2.1080077e-3F,
     5.6832843e-3F, 0.013424198F, 0.02778066F, 0.050369173F, 0.08001245F, 0.11135828F, 0.13578786F},
    {4.905355e-15F, -8.977651e-3F, -0.014724927F, -0.015870048F, -0.013320598F, -9.183597e-3F, -5.325307e-3F,
     -2.6303448e-3F, -1.1150526e-3F, -4.0766812e-4F, -1.2897032e-4F, -3.5389385e-5F, -8.437527e-6F, -1.7502168e-6F,
     -3.1619123e-7F, 0, 0, 0, 3.1619123e-7F, 1.7502168e-6F, 8.437527e-6F, 3.5389385e-5F, 1.2897032e-4F, 4.0766812e-4F,
     1.1150526e-3F, 2.6303448e-3F, 5.325307e-3F, 9.183597e-3F, 0.013320598F, 0.015870048F, 0.014724927F,
     8.977651e-3F},
    {-3.177394e-3F, -2.5831682e-3F, -1.1555428e-3F, 3.2531077e-4F, 1.2265565e-3F, 1.4042184e-3F, 1.1106958e-3F,
     6.878705e-4F, 3.4900766e-4F, 1.482909e-4F, 5.342722e-5F, 1.6450655e-5F, 4.351808e-6F, 9.927693e-7F,
     1.9584746e-7F, 0, 0, 0, 1.9584746e-7F, 9.927693e-7F, 4.351808e-6F, 1.6450655e-5F, 5.342722e-5F, 1.482909e-4F,
     3.4900766e-4F, 6.878705e-4F, 1.1106958e-3F, 1.4042184e-3F, 1.2265565e-3F, 3.2531077e-4F, -1.1555428e-3F,
     -2.5831682e-3F},
    {-2.3059596e-14F, 2.8184536e-4F, 3.9873013e-4F, 3.1542694e-4F, 1.3013599e-4F, -2.9954439e-5F, -1.0249477e-4F,
     -1.0053354e-4F, -6.7154666e-5F, -3.477836e-5F, -1.4642227e-5F, -5.1298107e-6F, -1.5157784e-6F, -3.81011e-7F,
     -8.195093e-8F, 0, 0, 0, 8.195089e-8F, 3.8101095e-7F, 1.5157783e-6F, 5.1298107e-6F, 1.4642227e-5F, 3.477836e-5F,
     6.7154666e-5F, 1.0053354e-4F, 1.0249477e-4F, 2.9954439e-5F, -1.3013599e-4F, -3.1542694e-4F, -3.9873013e-4F,
     -2.8184536e-4F},
    // clang-format on
};

/// By the low five bits of each lane of `index`.
ONNXLITE_ALWAYS_INLINE Vec look_up(const float* table, Vec index) {
    return _mm512_permutex2var_ps(load(table), bits_of(index), load(table + lanes));
}

/// No larger in size than `bound`. It may lose a NaN.
ONNXLITE_ALWAYS_INLINE Vec limited_to(Vec x, float bound) {
    constexpr int least_size_with_first_sign = 0b0010;
    return _mm512_maskz_range_ps(all_lanes, x, splat(bound), least_size_with_first_sign);
}

/// x sigmoid(z).
ONNXLITE_ALWAYS_INLINE Vec tabled_silu(Tag /*tag*/, Vec x, Vec z) {
    z = limited_to(z, 89.0F);
    // e^-z = 2^n e^-r, where n is in steps of 1/32, and |r| <= ln 2 / 64.
    const Vec rounded = mul_add(z, splat(-1.44269502F), splat(0x1.8p18F));
    const Vec n = rounded - splat(0x1.8p18F);
    const Vec r = mul_add(n, splat(1.42860677e-6F), mul_add(n, splat(0.693145752F), z));
    const Vec power = _mm512_maskz_scalef_ps(all_lanes, look_up(roots_of_two, rounded), n);
    return x / mul_add(polynomial(r, 1.0F, -1.00001466F, 0.5F), power, splat(1.0F));
}

ONNXLITE_ALWAYS_INLINE Vec tabled_gelu(Tag /*tag*/, Vec x) {
    const Vec z = limited_to(x, 5.5F);
    const Vec rounded = mul_add(z, splat(2.75F), splat(0x1.8p23F));
    const Vec r = mul_add(z, splat(2.75F), splat(0x1.8p23F) - rounded);
    Vec sum = look_up(normal_pieces[4], rounded);
    ONNXLITE_UNROLL
    for (int i = 3; i >= 0; --i) {
        sum = mul_add(sum, r, look_up(normal_pieces[i], rounded));
    }
    return x * sum;
}

}  // namespace onnxlite::detail::isa_avx512
ONNXLITE_TARGET_POP

#endif
