// The processor quota of a container, read from folders that stand for /proc and /sys.
#include "onnxlite/platform/processors.hpp"

#include <map>

#include "support/catch.hpp"
#include "support/temporary_folder.hpp"

namespace onnxlite::detail {
namespace {

TEST_CASE("At least one processor is available") {
    CHECK(available_processors() >= 1);
}

TEST_CASE("The quota is the lowest of the process's control group and those above it") {
    struct Case {
        std::string groups;
        std::string mounts;
        std::map<std::string, std::string> files;
        int quota;
    };
    constexpr int unlimited = ProcessorQuota<>::unlimited;
    const std::string v2 = "30 20 0:26 / /cg rw shared:4 - cgroup2 cgroup2 rw\n";
    const std::string v1 =
        "31 20 0:27 / /set rw - cgroup cgroup rw,cpuset\n32 20 0:28 / /cg rw - cgroup cgroup rw,cpu,cpuacct\n";
    const std::string own = "32 20 0:28 /docker/a /c\\040g ro - cgroup cgroup rw,cpu\n";
    const auto old_files = [](const std::string& folder, const std::string& time) {
        return std::map<std::string, std::string>{{folder + "/cpu.cfs_quota_us", time},
                                                  {folder + "/cpu.cfs_period_us", "100000\n"}};
    };
    const Case cases[] = {
        {"0::/\n", v2, {{"cg/cpu.max", "200000 100000\n"}}, 2},
        {"0::/\n", v2, {{"cg/cpu.max", "250000 100000\n"}}, 3},
        {"0::/\n", v2, {{"cg/cpu.max", "1000 100000\n"}}, 1},
        {"0::/\n", v2, {{"cg/cpu.max", "max 100000\n"}}, unlimited},
        {"0::/a/b\n", v2, {{"cg/a/cpu.max", "300000 100000\n"}, {"cg/a/b/cpu.max", "800000 100000\n"}}, 3},
        {"0::/a/b\n", v2, {{"cg/a/cpu.max", "max 100000\n"}, {"cg/a/b/cpu.max", "200000 50000\n"}}, 4},
        {"0::/a\n", v2, {{"cg/other/cpu.max", "100000 100000\n"}}, unlimited},
        {"3:cpuset:/x\n2:cpu,cpuacct:/a/b\n0::/\n", v1, old_files("cg/a", "500000\n"), 5},
        {"2:cpu,cpuacct:/a\n", v1, old_files("cg/a", "-1\n"), unlimited},
        {"2:cpu:/docker/a\n", own, old_files("c g", "150000\n"), 2},
        {"2:cpu:/docker/a/inner\n", own, old_files("c g/inner", "600000\n"), 6},
        {"nonsense", "nonsense\n" + v2, {{"cg/cpu.max", "100000 0"}}, unlimited},
        {"", "", {}, unlimited},
    };
    for (const Case& given : cases) {
        const TemporaryFolder root;
        root.write("proc/self/cgroup", given.groups);
        root.write("proc/self/mountinfo", given.mounts);
        for (const auto& [name, text] : given.files) {
            root.write(name, text);
        }
        CAPTURE(given.groups, given.mounts);
        CHECK(ProcessorQuota<>::read(root.path()) == given.quota);
    }
}

}  // namespace
}  // namespace onnxlite::detail
