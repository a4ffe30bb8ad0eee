import type { OpenTokenSource } from "../context/token-source.js";
import type { JwtPlan, SessionPlan } from "../plan/http.js";

export const SESSION: OpenTokenSource<SessionPlan> = async (plan, context) =>
  (await import("../dispatch/login.js")).sessionSource(plan, context);

export const JWT: OpenTokenSource<JwtPlan> = async (plan, context) =>
  (await import("../kinds/http/auth/jwt.js")).jwtSource(plan, context);

export const SIGN_IN = () => import("../dispatch/sign-in.js");
