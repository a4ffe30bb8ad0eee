import type { ExecutionPlan } from "../../runtime/plan/project.js";

interface OfflineRules<Plan> {
  /** The plan as an offline test runs it. `run-test.ts` must give whatever it reaches a stand-in. */
  underTest(plan: Plan): Plan;
  /** Whether `test --record` may run it for real, and write down what it met. */
  isRecordable: boolean;
  /** Whether playback must answer its requests for a token. */
  usesOAuth(plan: Plan): boolean;
}

/** How long a stream is read under test. Playback has delivered all of it before. */
export const STREAM_MS = 1;

const unchanged = <Plan>(plan: Plan) => plan;
const COMPUTED = { underTest: unchanged, isRecordable: true, usesOAuth: () => false };
const LOCAL = { ...COMPUTED, isRecordable: false };

const RULES: { [Plan in ExecutionPlan as Plan["type"]]: OfflineRules<Plan> } = {
  http: {
    // Retries still happen, but nothing waits. No connection is made, so no certificate is read.
    underTest: (plan) => ({
      ...plan,
      tls: undefined,
      socket: undefined,
      rateLimit: undefined,
      retry: { ...plan.retry, backoffMs: 0 },
      stream: plan.stream && { ...plan.stream, duration: { const: `${STREAM_MS}ms` } },
    }),
    isRecordable: true,
    usesOAuth: ({ auth }) => auth?.type === "oauth2" || (auth?.type === "jwt" && auth.tokenUrl !== undefined),
  },
  expression: COMPUTED,
  steps: COMPUTED,
  command: LOCAL,
  file: LOCAL,
  mcp: { ...COMPUTED, underTest: (plan) => ({ ...plan, rateLimit: undefined, needs: undefined }) },
  sql: { ...COMPUTED, underTest: (plan) => ({ ...plan, rateLimit: undefined }) },
};

export const offlineRulesOf = ({ type }: ExecutionPlan) => RULES[type] as OfflineRules<ExecutionPlan>;
