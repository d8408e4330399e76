// What MSVC for x64 predefines, under the names that test_msvc.py gives the library's reserved words. From "Predefined
// macros" and "Keywords" in Microsoft's C++ reference. Add a word only if MSVC has it.
#pragma once

#define msvc__MSC_VER 1930
#define msvc__MSVC_LANG 202002L
#define msvc___cplusplus 199711L  // Unless /Zc:__cplusplus is given.
#define msvc__M_X64 100
#define msvc__CPPUNWIND 1

#define msvc___forceinline __attribute__((always_inline)) inline
#define msvc___declspec(attribute) __attribute__((attribute))
#define msvc___builtin_bit_cast __builtin_bit_cast  // Its own <bit> is written with this.
