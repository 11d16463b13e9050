import { execFileSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";

const DRIVERS = "/usr/share/vulkan/icd.d";

/** Whether Mesa's software driver is here. As root on Debian, it is installed if it is not. */
function hasLavapipe() {
  const isThere = () => existsSync(DRIVERS) && readdirSync(DRIVERS).some((name) => name.startsWith("lvp_icd"));
  if (!isThere() && process.getuid?.() === 0 && existsSync("/usr/bin/apt-get")) {
    const script =
      "apt-get update -qq && apt-get install -qq -y --no-install-recommends mesa-vulkan-drivers libvulkan1";
    execFileSync("sh", ["-c", script], { stdio: "ignore" });
  }
  return isThere();
}

/** `describe`, for tests of WebGPU. */
export const describeVulkan = hasLavapipe()
  ? describe
  : (name, tests) => describe.skip(`${name} (needs Mesa's lavapipe)`, tests);
