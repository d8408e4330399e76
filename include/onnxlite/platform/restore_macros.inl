// Gives back the macros that hide_macros.inl set aside.

#pragma pop_macro("min")
#pragma pop_macro("max")
#pragma pop_macro("near")
#pragma pop_macro("far")
#pragma pop_macro("small")
#pragma pop_macro("interface")
#pragma pop_macro("slots")
#pragma pop_macro("signals")
#pragma pop_macro("emit")
#pragma pop_macro("Bool")
#pragma pop_macro("None")
#pragma pop_macro("Status")
#pragma pop_macro("Success")
#pragma pop_macro("True")
#pragma pop_macro("False")
#pragma pop_macro("Above")
#pragma pop_macro("Below")
#pragma pop_macro("Complex")
#pragma pop_macro("check")
#pragma pop_macro("verify")
#pragma pop_macro("require")
#pragma pop_macro("I")
#pragma pop_macro("F")
#pragma pop_macro("abs")
#pragma pop_macro("round")
#pragma pop_macro("bit")
#pragma pop_macro("word")

#ifdef __clang__
#pragma clang diagnostic pop
#endif
