// What the suite tests and this server does not claim to do, with the reason. Everything else must pass.
const TOOLS_ONLY = "the server offers only tools";
const NO_SAMPLING = "the server asks for no sampling or roots";

/** Matched against `REVISION SCENARIO`. */
export const SCENARIOS_LEFT_OUT = [
  [/ (?:prompts|resources|completion|logging|tasks|sep-2164|sep-2640)-|-non-tool-request$/, TOOLS_ONLY],
  [/ tools-call-with-(?:logging|progress)$/, "a tool sends no logs, and its progress counts seconds"],
  [/ tools-call-(?:embedded-resource|mixed-content)$/, "a result holds no resources"],
  [/sampling$|-list-roots$|-multiple-input-requests$|-capability-check$/, NO_SAMPLING],
  [/-basic-elicitation$|-multi-round$/, "the server asks only for an approval, once a call"],
  [
    / tools-call-elicitation$| elicitation-| server-sse-polling$|^2025\S+ server-sse-multiple-streams$/,
    "it needs a session, and HTTP is stateless",
  ],
  [/ http-custom-header-server-validation$/, "no parameter is mirrored in a header"],
];

/** Matched against `SCENARIO:CHECK`. */
export const CHECKS_LEFT_OUT = [
  [/^server-stateless:sep-2575-(?:server-rejects-undeclared-capability|missing-capability-http-400)$/, NO_SAMPLING],
  [/^caching:sep-2549-(?:prompts|resources)-/, TOOLS_ONLY],
];
