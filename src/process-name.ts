import { readlinkSync } from "node:fs";
import { hostname } from "node:os";
import { codeOf } from "./errors.js";

/** Containers can share a host name and still not see each other's processes. */
function pidNamespace(): string {
  try {
    return `#${/\d+/.exec(readlinkSync("/proc/self/ns/pid"))}`;
  } catch {
    return "";
  }
}

const PLACE = `@${hostname()}${pidNamespace()}`;

/** Names this process in Temporal, and in the names of the files that it has not finished. */
export const PROCESS_NAME = `${process.pid}${PLACE}`;

/** Whether the process of this name is known to have ended, which can be known only on its own machine. */
export function hasDied(name: string): boolean {
  if (!name.endsWith(PLACE)) return false;
  try {
    process.kill(Number.parseInt(name, 10), 0);
    return false;
  } catch (error) {
    return codeOf(error) === "ESRCH";
  }
}
