import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { parseAllDocuments } from "yaml";
import { createProgram } from "../../src/cli/program.js";
import { ROOT } from "../support/files.js";

const TOOLS = join(ROOT, "node_modules/.cache/infra-tools");

function tool(name, args, env = {}) {
  if (!existsSync(join(TOOLS, "bin/kubectl")))
    execFileSync("micromamba", [
      "create",
      "-qy",
      "-p",
      TOOLS,
      "-c",
      "conda-forge",
      "docker-compose",
      "kubernetes-client",
      "hadolint",
    ]);
  return execFileSync(join(TOOLS, "bin", name), args, { cwd: ROOT, env: { ...process.env, ...env }, encoding: "utf8" });
}

/** The queues that these arguments make a worker serve. */
function queuesOf([name, ...args]) {
  const worker = createProgram().commands.find((command) => command.name() === name);
  expect(worker.parseOptions(args)).toEqual({ operands: [], unknown: [] });
  return worker.opts().queues;
}

test("the Dockerfile passes hadolint", () => {
  expect(tool("hadolint", ["infra/Dockerfile"])).toBe("");
});

test("the Compose file is valid, serves every queue, and opens ports only on loopback", () => {
  const args = ["-f", "infra/compose.yaml", "config", "--format", "json"];
  const { services } = JSON.parse(tool("docker-compose", args, { POSTGRES_PASSWORD: "p" }));
  expect([services.planner, services.inference].flatMap(({ command }) => queuesOf(command))).toEqual([
    "planning",
    "scoring",
    "inference",
  ]);
  expect(Object.values(services).flatMap(({ ports = [] }) => ports.map(({ host_ip }) => host_ip))).toEqual(
    Array(3).fill("127.0.0.1"),
  );
});

test("the Kubernetes manifests build, and give every pool its image, settings and queues", () => {
  const [settings, ...pools] = parseAllDocuments(tool("kubectl", ["kustomize", "infra/kubernetes"])).map((each) =>
    each.toJS(),
  );
  const workers = pools.map(({ spec }) => spec.template.spec.containers[0]);
  expect(workers.map(({ args }) => queuesOf(args))).toEqual([["inference"], ["inference"], ["planning", "scoring"]]);
  expect(workers[1].resources.limits["nvidia.com/gpu"]).toBe(1);
  for (const { image, envFrom } of workers)
    expect([image, envFrom[0].configMapRef.name]).toEqual(["lm-assay:0.1.0", settings.metadata.name]);
});
