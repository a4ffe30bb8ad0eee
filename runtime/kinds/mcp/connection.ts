// The official client on one link: the handshake, requests, and what their failures mean.
import {
  Client,
  type jsonSchemaValidator,
  ProtocolError,
  type RequestOptions,
  SdkError,
  SdkErrorCode,
} from "@modelcontextprotocol/client";
import { abortReason } from "../../call/call-control.js";
import { messageOf, ToolFailure } from "../../core/failure.js";
import { summarizeBody } from "../../result/error-body.js";
import type { Endpoint } from "./endpoint.js";
import { HttpLink } from "./http-link.js";
import { type Errand, type Link, leaveInDoubt, REFUSALS } from "./link.js";
import { faultOfResult, malformed } from "./malformed.js";
import { StdioLink } from "./stdio-link.js";

/** A call's own timer is the one that counts. */
const NEVER_MS = 2 ** 31 - 1;
const FIRST_WITHOUT_HANDSHAKE = "2026-07-28";
/** An older server may say nothing to a request that it does not know. */
const PROBE_MS = 5_000;
/** A program that does not answer within this, after a call to it was stopped, is taken to hang. */
const PULSE_MS = 1_000;

/** `output.schema` is what a result is held to, and never what the server says today. */
const ACCEPT_ALL: jsonSchemaValidator = {
  getValidator: () => (input) => ({ valid: true, data: input as never, errorMessage: undefined }),
};

/** The server answered with an error of the protocol, as it does for a tool that it does not have. */
export class Refused extends ToolFailure {}

function failureOf(thrown: unknown, { result, write }: Errand): ToolFailure {
  if (thrown instanceof ToolFailure) return thrown;
  const message = messageOf(thrown);
  if (thrown instanceof ProtocolError) {
    const [verb, data] = [REFUSALS.has(thrown.code) ? "refused" : "met an error", summarizeBody(thrown.data)];
    return new Refused("api_error", `The MCP server ${verb}: ${message} (${thrown.code})${data && `: ${data}`}`);
  }
  if (result && thrown instanceof SdkError && thrown.code === SdkErrorCode.InvalidResult) {
    leaveInDoubt(write);
    return malformed(faultOfResult(result, message));
  }
  if (thrown instanceof SdkError && thrown.code === SdkErrorCode.CapabilityNotSupported)
    return new ToolFailure("api_error", `The MCP server asked for what only a person or a model can give: ${message}`);
  return new ToolFailure("invalid_response", `The MCP server's answer cannot be used: ${message}`);
}

export class Connection {
  readonly client: Client;
  readonly link: Link;
  #lastErrand = 0;
  /** One that its errand did not use. Making a signal takes a twentieth of a call on stdio. */
  #spare: AbortController | undefined;

  /** `probeMs` is how long to wait for an answer in the newer revisions. Without it, the older handshake is made. */
  constructor(
    { command }: Endpoint,
    errand: Errand,
    keepsDigits: boolean,
    readonly probeMs: number | undefined,
  ) {
    this.link = command ? new StdioLink(command, errand, keepsDigits) : new HttpLink(errand, keepsDigits);
    this.client = new Client(
      { name: "hermes-compile", version: "0.0.0" },
      {
        jsonSchemaValidator: ACCEPT_ALL,
        versionNegotiation: probeMs === undefined ? undefined : { mode: "auto", probe: { timeoutMs: probeMs } },
      },
    );
  }

  /** Stopping the errand's call cancels the request. It throws only a `ToolFailure`. */
  async ask<Value>(errand: Errand, work: (client: Client, options: RequestOptions) => Promise<Value>): Promise<Value> {
    const { link } = this;
    const { control } = errand.context;
    const relatedRequestId = ++this.#lastErrand;
    link.errands.set(relatedRequestId, errand);
    link.latest = errand;
    const stopExplaining = control.explainStops((failure) =>
      failure.code === "timeout" ? failure.with({ message: failure.message + link.explainSilence(errand) }) : failure,
    );
    const aborter = this.#spare ?? new AbortController();
    this.#spare = undefined;
    const abort = (failure: ToolFailure) => aborter.abort(abortReason(failure));
    control.onStop(abort);
    try {
      const value = await work(this.client, { relatedRequestId, signal: aborter.signal, timeout: NEVER_MS });
      if (errand.failure) throw errand.failure;
      return value;
    } catch (thrown) {
      throw control.failure ?? errand.failure ?? link.failure ?? failureOf(thrown, errand);
    } finally {
      control.offStop(abort);
      // On Workers, a signal belongs to the request that made it.
      if (!control.failure && !errand.channel) this.#spare = aborter;
      stopExplaining();
      errand.result = undefined;
      link.errands.delete(relatedRequestId);
    }
  }

  /** Any answer will do, even a refusal. */
  async hasPulse(): Promise<boolean> {
    const { client } = this;
    const options = { timeout: PULSE_MS };
    try {
      await (client.getProtocolEra() === "modern" ? client.discover(options) : client.ping(options));
      return true;
    } catch (thrown) {
      return !this.link.isOver && !(thrown instanceof SdkError && thrown.code === SdkErrorCode.RequestTimeout);
    }
  }
}

/**
 * Most programs still take the older handshake, and one that does not refuses it at once. So a call tries that first,
 * which starts the program once and waits for no silence. An inspection is to find the newest revision.
 */
function firstProbeMs({ protocol, command }: Endpoint, isInspection: boolean): number | undefined {
  if (protocol && protocol < FIRST_WITHOUT_HANDSHAKE) return undefined;
  if (!command) return NEVER_MS;
  return protocol || isInspection ? PROBE_MS : undefined;
}

/** `onOpen` is given each connection before it starts. One that fails is closed before this throws. */
export async function connect(
  endpoint: Endpoint,
  errand: Errand,
  isInspection: boolean,
  onOpen: (connection: Connection) => void = () => {},
): Promise<Connection> {
  const { control, host } = errand.context;
  const attempt = async (probeMs: number | undefined) => {
    if (control.failure) throw control.failure;
    const own = { ...errand };
    const connection = new Connection(endpoint, own, !isInspection, probeMs);
    const abandon = () => host.calls.holdUntil(connection.link.close(true));
    onOpen(connection);
    control.onStop(abandon);
    try {
      await connection.ask(own, (client, options) => client.connect(connection.link, options));
      return connection;
    } catch (thrown) {
      await connection.link.close(true);
      throw thrown;
    } finally {
      control.offStop(abandon);
    }
  };
  const probeMs = firstProbeMs(endpoint, isInspection);
  try {
    return await attempt(probeMs);
  } catch (thrown) {
    const { code, status = 0 } = thrown as ToolFailure;
    if ((thrown instanceof Refused || status === 400) && probeMs !== NEVER_MS) return attempt(NEVER_MS);
    // Some older servers end, or fail, at a first request that is not the handshake.
    if (probeMs !== undefined && (code === "command_error" || code === "invalid_response" || status === 500))
      return attempt(undefined);
    throw thrown;
  }
}
