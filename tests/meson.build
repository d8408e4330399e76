# Each folder that holds *_test.cpp files is one program and one test: tests/ops/math is test-ops-math.

catch2 = dependency('catch2', required: get_option('tests'))
if not catch2.found()
    subdir_done()
endif

# Tests take longer to optimise than to run. `meson test` builds those that it is asked for.
unoptimized = ['optimization=0']
runner = declare_dependency(
    include_directories: '.',
    compile_args: '-DONNXLITE_HAS_SCALAR=1',
    dependencies: catch2,
    link_with: static_library('test-main', 'support/main.cpp',
        dependencies: catch2,
        override_options: unoptimized,
        build_by_default: false))

fs = import('fs')
folders = {}
foreach source : run_command(find_files, meson.current_source_dir(), '*/**/*_test.cpp', check: true).stdout().split()
    folder = fs.as_posix(fs.parent(source))
    folders += {folder: folders.get(folder, []) + [source]}
endforeach

foreach folder, sources : folders
    # Those on a GPU need the loader that only CMake builds.
    if (folder == 'cli' and not has_cli) or folder.startswith('vulkan')
        continue
    endif
    name = 'test-' + folder.replace('/', '-')
    has_operators = folder not in ['core', 'kernels', 'platform', 'wire']
    program = executable(name, sources,
        cpp_args: own_flags + (folder == 'cli' ? ['-DONNXLITE_CLI="@0@"'.format(onnxlite_cli.full_path())] : []),
        dependencies: [runner, has_operators ? onnxlite_compiled_dep : onnxlite_dep],
        override_options: folder == 'kernels' ? [] : unoptimized,
        build_by_default: false)
    test(name, program, depends: folder == 'cli' ? [onnxlite_cli] : [], timeout: 600)
endforeach
