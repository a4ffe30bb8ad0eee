// The HTTP part of the plan format. As with `plan.ts`, it only ever grows.
import type { EntryPlan, ExecutionBase, ExpressionPlan, Operand, Template, ValuePlan } from "./project.js";
import type { TlsPlan } from "./tls.js";

export type ArrayStyle = "comma" | "space" | "pipe" | "brackets";

interface RenewablePlan {
  /** True of a reply that means what a 401 does. */
  renewWhen?: ExpressionPlan;
}

/** It has at least one of the two addresses. */
export interface SignInPlan {
  /** What `login` and `beginSignIn` call it. */
  service: string;
  authorizationUrl?: Template;
  deviceUrl?: Template;
  /** What the callback's `iss` must be. */
  issuer?: Template;
  /** Whose token it is. Without it, all calls share one sign-in. */
  user?: Template;
}

export interface OAuthPlan extends RenewablePlan {
  type: "oauth2";
  signIn?: SignInPlan;
  tokenUrl: Template;
  clientId: Template;
  clientSecret?: Template;
  refreshToken?: Template;
  scope?: Template;
  /** Send the client's credentials in the form, not as Basic authentication. */
  clientInBody?: boolean;
  /** More fields of the token request. */
  params?: EntryPlan[];
}

export interface SigV4Plan {
  type: "aws_sigv4";
  accessKey: Template;
  secretKey: Template;
  sessionToken?: Template;
  region: Template;
  service: Template;
}

export interface SessionPlan extends RenewablePlan {
  type: "session";
  tool: string;
  token: ExpressionPlan;
  /** In lower case. */
  header: string;
  /** With the space that follows it, if one does. */
  prefix: string;
  lifetimeMs?: number;
}

export interface JwtPlan extends RenewablePlan {
  type: "jwt";
  key: Template;
  /** Follows from the key when absent. */
  algorithm?: string;
  keyId?: Template;
  claims?: EntryPlan[];
  lifetimeMs: number;
  tokenUrl?: Template;
  params?: EntryPlan[];
}

/** Auth whose token is obtained at run time. */
export type TokenPlan = OAuthPlan | SessionPlan | JwtPlan;

export const isTokenPlan = (auth: AuthPlan | undefined): auth is TokenPlan =>
  auth?.type === "oauth2" || auth?.type === "session" || auth?.type === "jwt";

export type AuthPlan =
  | SigV4Plan
  | { type: "bearer"; token: Template }
  | { type: "basic"; username: Template; password: Template }
  | { type: "api_key"; name: string; value: Template; in: "header" | "query" | "cookie" }
  | TokenPlan;

export interface RetryPlan {
  attempts?: number;
  backoffMs?: number;
  idempotencyHeader?: string;
  /** True of a reply that was throttled and not applied. */
  when?: ExpressionPlan;
  /** The seconds to wait. */
  after?: ExpressionPlan;
}

export interface RateLimitPlan {
  /** The tools that share a limit have the same key. */
  key: string;
  /** Each of its values has its own limit. */
  per?: Template;
  requests?: number;
  windowMs?: number;
  concurrency?: number;
}

export interface PaginationPlan {
  type: "link" | "cursor" | "page" | "offset";
  items?: ExpressionPlan;
  next?: ExpressionPlan;
  total?: ExpressionPlan;
  param?: string;
  /** The parameters go in the body, and a dot in their names nests. */
  inBody?: boolean;
  /** The parameters are headers, named in lower case. */
  inHeader?: boolean;
  /** The server keeps the position, so the same token gives the next page. */
  repeats?: boolean;
  start?: string | number;
  size?: number;
  sizeParam?: string;
  maxItems?: number | Operand;
  maxPages?: number;
  /** An argument that sets `maxItems` and nothing else, so it may change between calls that share a cursor. */
  freeArgument?: string;
}

export interface StreamPlan {
  /** Seconds, or text such as `500ms`. */
  duration?: ValuePlan;
  maxItems?: ValuePlan;
}

export interface DownloadPlan {
  path: ValuePlan;
  /** Finds the file in a reply that is read as any other. Without it, the body is the file. */
  base64?: ExpressionPlan;
  /** The file is why the tool is not read-only, so a GET is still a read. */
  isOnlyWrite?: boolean;
}
export type ConnectionSetting = "ca" | "cert" | "socket";

/** Credentials that go to one origin only. Without `home`, they go nowhere. */
export interface ConfinementPlan {
  home?: Template;
  headers?: string[];
  params?: string[];
  auth?: boolean;
  body?: boolean;
  connection?: ConnectionSetting[];
}

export interface HttpPlan extends ExecutionBase {
  type: "http";
  method: string;
  url: Template;
  params?: EntryPlan[];
  paramStyles?: Record<string, ArrayStyle>;
  /** Names are in lower case. */
  headers?: EntryPlan[];
  body?: ValuePlan;
  /** JSON when absent. */
  bodyType?: "form" | "multipart" | "text";
  graphql?: boolean;
  /** A `$file` in the body is given by its path. */
  readsFiles?: boolean;
  maxResponseBytes?: number;
  auth?: AuthPlan;
  /** The tool of a session, stated apart so that an outline has it too. */
  login?: string;
  tls?: TlsPlan;
  /** The path of a Unix socket. It reads variables only. */
  socket?: Template;
  /** Of a check with an address of its own: the origin that `tls` and `socket` were written for. */
  toolOrigin?: Template;
  confinement?: ConfinementPlan;
  retry?: RetryPlan;
  rateLimit?: RateLimitPlan;
  pagination?: PaginationPlan;
  stream?: StreamPlan;
  download?: DownloadPlan;
}

/** Whether the host comes from an argument, and so is not trusted. */
export function isArgumentUrl([first]: Template): boolean {
  return typeof first === "object" && "put" in first && first.at === "whole";
}

export const signInOf = ({ auth }: Pick<HttpPlan, "auth">) => (auth?.type === "oauth2" ? auth.signIn : undefined);
