import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { ROOT } from "./stamps.mjs";

/**
 * The variables under which WebGPU runs on Mesa's software driver, which micromamba installs. Debian 12's own is too old.
 * There are none where that cannot be had.
 */
export function lavapipe() {
  const prefix = join(ROOT, "node_modules/.cache/lavapipe");
  const [drivers, loader] = [join(prefix, "share/vulkan/icd.d"), join(prefix, "loader")];
  if (!existsSync(loader)) {
    const packages = ["mesa-lavapipe", "libvulkan-loader"];
    if (spawnSync("micromamba", ["create", "-qy", "-p", prefix, "-c", "conda-forge", ...packages]).status !== 0)
      return {};
    // A folder of its own keeps the environment's other libraries from all programs.
    mkdirSync(loader);
    symlinkSync("../lib/libvulkan.so.1", join(loader, "libvulkan.so.1"));
  }
  return {
    TEST_LAVAPIPE: "1",
    VK_DRIVER_FILES: join(drivers, readdirSync(drivers)[0]),
    LD_LIBRARY_PATH: [loader, process.env.LD_LIBRARY_PATH].filter(Boolean).join(delimiter),
  };
}
