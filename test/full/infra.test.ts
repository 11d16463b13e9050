import { execFileSync } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { validate } from "dockerfile-utils";
import getPort from "get-port";
import { parseAllDocuments } from "yaml";
import { createProgram } from "../../src/cli/program.js";
import { launch, until } from "../support/command.js";
import { folderWith, ROOT } from "../support/files.js";

const TOOLS = join(ROOT, "node_modules/.cache/infra-tools");
const PACKAGES = ["docker-compose", "kubernetes-client", "kubernetes-server", "etcd"];

function pathOf(name) {
  if (!existsSync(join(TOOLS, "bin/etcd")))
    execFileSync("micromamba", ["create", "-qy", "-p", TOOLS, "-c", "conda-forge", ...PACKAGES]);
  return join(TOOLS, "bin", name);
}

const tool = (name, args, env = {}) =>
  execFileSync(pathOf(name), args, {
    cwd: ROOT,
    env: { ...process.env, KUBECONFIG: join(TOOLS, "none"), ...env },
    encoding: "utf8",
  });

/** The queues that these arguments make a worker serve. */
function queuesOf([name, ...args]) {
  const worker = createProgram().commands.find((command) => command.name() === name);
  expect(worker.parseOptions(args)).toEqual({ operands: [], unknown: [] });
  return worker.opts().queues;
}

test("the Dockerfile has no faults that its linter knows", () => {
  expect(validate(readFileSync(join(ROOT, "infra/Dockerfile"), "utf8"))).toEqual([]);
});

test("the Compose file is valid, serves every queue, and opens ports only on loopback", () => {
  const args = ["-f", "infra/compose.yaml", "config", "--format", "json"];
  const { services } = JSON.parse(tool("docker-compose", args, { POSTGRES_PASSWORD: "p" }));
  expect([services.planner, services.inference].flatMap(({ command }) => queuesOf(command))).toEqual([
    "planning",
    "scoring",
    "scanning",
    "inference",
    "scanning",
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
  expect(workers.map(({ args }) => queuesOf(args))).toEqual([
    ["inference", "scanning"],
    ["inference"],
    ["planning", "scoring", "scanning"],
  ]);
  expect(workers[1].resources.limits["nvidia.com/gpu"]).toBe(1);
  for (const { image, envFrom } of workers)
    expect([image, envFrom[0].configMapRef.name]).toEqual(["lm-assay:0.1.0", settings.metadata.name]);
});

test("a Kubernetes API server on loopback accepts the manifests", async () => {
  const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ type: "pkcs1", format: "pem" });
  const cwd = folderWith({ key, tokens: "test-token,admin,1,system:masters" });
  const [data, peers, api] = await Promise.all([1, 2, 3].map(() => getPort({ host: "127.0.0.1" })));
  const etcd = `http://127.0.0.1:${data}`;
  const flags = {
    etcd: `--listen-client-urls=${etcd} --advertise-client-urls=${etcd} --listen-peer-urls=http://127.0.0.1:${peers}`,
    "kube-apiserver": `--etcd-servers=${etcd} --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --secure-port=${api}
      --endpoint-reconciler-type=none --cert-dir=certs --token-auth-file=tokens --service-account-issuer=test
      --service-account-key-file=key --service-account-signing-key-file=key --service-cluster-ip-range=10.0.0.0/24`,
  };
  const servers = Object.entries(flags).map(([name, text]) => launch(pathOf(name), text.split(/\s+/), { cwd }));
  const access = [`--server=https://127.0.0.1:${api}`, "--token=test-token", "--insecure-skip-tls-verify"];
  const kubectl = (...args) =>
    launch(pathOf("kubectl"), [...access, `--cache-dir=${cwd}`, ...args], { env: { KUBECONFIG: join(cwd, "none") } })
      .ended;
  try {
    await until(async () => (await kubectl("get", "namespace", "default")).code === 0, 60);
    const { stdout, stderr } = await kubectl("apply", "-k", "infra/kubernetes", "--validate=strict");
    expect([stderr, stdout.match(/ created$/gm)?.length]).toEqual(["", 4]);
  } finally {
    for (const { child } of servers) child.kill("SIGKILL");
    await Promise.all(servers.map(({ ended }) => ended));
  }
});
