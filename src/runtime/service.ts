import { Client, isGrpcServiceError, NamespaceNotFoundError } from "@temporalio/client";
import { IllegalStateError } from "@temporalio/common";
import { DefaultLogger, NativeConnection, type NativeConnectionOptions, Runtime } from "@temporalio/worker";
import { pause } from "../abort.js";
import { blaming, InputError, messageOf } from "../errors.js";
import { patiently } from "../patience.js";
import { PROCESS_NAME } from "../process-name.js";
import { withoutSecrets } from "../secrets.js";
import type { Server } from "./server.js";
import type { Site } from "./site.js";

/** A connection to Temporal: the embedded server, or a cluster. */
export interface Service {
  client: Client;
  connection: NativeConnection;
  namespace: string;
  /** Absent on a cluster. */
  server: Server | undefined;
  /** Aborted when the caller wants to stop, or the embedded server goes away. */
  signal: AbortSignal;
  /** Makes a call that may safely be made twice, through an outage. */
  call<T>(call: () => Promise<T>): Promise<T>;
  /** A workflow's page in the UI, or nothing if the UI's address is not known. */
  pageOf(workflowId: string, executionId: string): string;
}

const CONNECT_TIMEOUT_MS = 30_000;
const CONNECT_RETRY_MS = { embedded: 20, cluster: 500 };
const CALL_TIMEOUT_MS = 15_000;
/** gRPC's codes for a server that is away or overloaded, and for a caller that it does not let in. */
const OUTAGES = [1, 2, 4, 8, 13, 14];
const DENIALS = [7, 16];

/** The SDK would log each retry to stderr and take over SIGINT. A program that has set it up itself keeps its settings. */
function installRuntime(): void {
  try {
    Runtime.install({
      logger: new DefaultLogger("ERROR", () => undefined),
      shutdownSignals: [],
      telemetryOptions: { logging: { filter: "off" } },
    });
  } catch (error) {
    if (!(error instanceof IllegalStateError)) throw error;
  }
}

/** The server's answer, which the SDK wraps in errors of its own. */
export function answerIn(error: unknown): { code: number; message: string } | undefined {
  if (isGrpcServiceError(error)) return error;
  return error instanceof Error ? answerIn(error.cause) : undefined;
}

async function settingsOf(
  server?: Server,
): Promise<{ connectionOptions: NativeConnectionOptions; namespace?: string }> {
  if (server) return { connectionOptions: { address: server.address } };
  const { loadClientConnectConfig } = await import("@temporalio/envconfig");
  return blaming("Temporal's settings", () => loadClientConnectConfig());
}

/** A server that has just started opens its port a moment before it takes calls. */
async function connect(options: NativeConnectionOptions, site: Site, signal: AbortSignal): Promise<NativeConnection> {
  const wait = site.isCluster ? CONNECT_RETRY_MS.cluster : CONNECT_RETRY_MS.embedded;
  for (const deadline = Date.now() + CONNECT_TIMEOUT_MS; ; await pause(wait, signal)) {
    signal.throwIfAborted();
    try {
      return await NativeConnection.connect(options);
    } catch (error) {
      const reason = withoutSecrets(messageOf(error));
      if (/authenticat|permission|certificate/i.test(reason))
        throw new InputError(
          `Temporal at ${options.address} cannot be used (${reason}); check its key and TLS settings.`,
        );
      if (Date.now() > deadline) throw new Error(`Temporal at ${options.address} cannot be reached: ${reason}`);
      if (site.isCluster) site.note(`Temporal at ${options.address} does not answer; trying again.`);
    }
  }
}

export async function openService(site: Site, server: Server | undefined): Promise<Service> {
  installRuntime();
  const { connectionOptions, namespace = "default" } = await settingsOf(server);
  const signal = AbortSignal.any([site.interrupted, ...(server ? [server.lost] : [])]);
  const connection = await connect(connectionOptions, site, signal);
  const ui = server?.ui ?? process.env.LM_ASSAY_TEMPORAL_UI?.replace(/\/+$/, "");
  const where = `Temporal at ${connectionOptions.address}`;
  const onTrouble = (): void => site.note(`${where} does not answer; trying again.`);
  return {
    client: new Client({ connection, namespace, identity: PROCESS_NAME }),
    connection,
    namespace,
    server,
    signal,
    call: (call) =>
      patiently(
        () => connection.withDeadline(Date.now() + CALL_TIMEOUT_MS, () => connection.withAbortSignal(signal, call)),
        (error) => signal.aborted || !OUTAGES.includes(answerIn(error)?.code ?? 0),
        { onTrouble, signal },
      ).catch((error: unknown) => {
        signal.throwIfAborted();
        const answer = answerIn(error);
        if (error instanceof NamespaceNotFoundError || /^Namespace \S+ is not found/.test(answer?.message ?? ""))
          throw new InputError(`${where} has no namespace "${namespace}"; create it or set TEMPORAL_NAMESPACE.`);
        if (!answer) throw error;
        const Kind = DENIALS.includes(answer.code) ? InputError : Error;
        throw new Kind(`${where}: ${withoutSecrets(answer.message)}`, { cause: error });
      }),
    pageOf: (workflowId, executionId) =>
      ui
        ? `${ui}/namespaces/${[namespace, "workflows", workflowId, executionId].map(encodeURIComponent).join("/")}`
        : "",
  };
}
