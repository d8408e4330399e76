sources = run_command(find_files, meson.current_source_dir(), '*.cpp', check: true).stdout().split()
if host_machine.system() == 'windows'
    sources += ['windows/console.cpp', import('windows').compile_resources('windows/onnxlite.rc',
        include_directories: include_directories('windows'))]
endif

# Pictures need stb as a library, which is how Debian ships it.
stb = dependency('stb', required: false, include_type: 'system')
has_stb = stb.found() and compiler.has_function('stbi_load_from_memory', dependencies: stb)

onnxlite_cli = executable('onnxlite', sources,
    cpp_args: own_flags + (has_stb ? ['-DEXAMPLES_HAVE_STB'] : []),
    dependencies: [onnxlite_compiled_dep, stb],
    install: true)
meson.override_find_program('onnxlite', onnxlite_cli)
