// Sets aside the macros of other libraries that have the names of ordinary words, so that <onnxlite.hpp> may come
// after their headers. restore_macros.inl lists the same names, and brings them back.

// <windows.h> and <rpc.h>
#pragma push_macro("min")
#pragma push_macro("max")
#pragma push_macro("near")
#pragma push_macro("far")
#pragma push_macro("small")
#pragma push_macro("interface")
#undef min
#undef max
#undef near
#undef far
#undef small
#undef interface

// Qt
#pragma push_macro("slots")
#pragma push_macro("signals")
#pragma push_macro("emit")
#undef slots
#undef signals
#undef emit

// X11
#pragma push_macro("Bool")
#pragma push_macro("None")
#pragma push_macro("Status")
#pragma push_macro("Success")
#pragma push_macro("True")
#pragma push_macro("False")
#pragma push_macro("Above")
#pragma push_macro("Below")
#pragma push_macro("Complex")
#undef Bool
#undef None
#undef Status
#undef Success
#undef True
#undef False
#undef Above
#undef Below
#undef Complex

// Apple's and Unreal's assertions
#pragma push_macro("check")
#pragma push_macro("verify")
#pragma push_macro("require")
#undef check
#undef verify
#undef require

// <complex.h> and Arduino
#pragma push_macro("I")
#pragma push_macro("F")
#pragma push_macro("abs")
#pragma push_macro("round")
#pragma push_macro("bit")
#pragma push_macro("word")
#undef I
#undef F
#undef abs
#undef round
#undef bit
#undef word

// A file with fast maths may read the kernels, as long as it compiles none.
#ifdef __clang__
#pragma clang diagnostic push
#if __has_warning("-Wnan-infinity-disabled")
#pragma clang diagnostic ignored "-Wnan-infinity-disabled"
#endif
#endif
