sources = run_command(find_files, meson.current_source_dir(), '*.cpp', check: true).stdout().split()
if host_machine.system() == 'windows'
    sources += ['windows/console.cpp', import('windows').compile_resources('windows/onnxlite.rc',
        include_directories: include_directories('windows'))]
endif

onnxlite_cli = executable('onnxlite', sources,
    cpp_args: own_flags,
    dependencies: onnxlite_compiled_dep,
    install: true)
meson.override_find_program('onnxlite', onnxlite_cli)
