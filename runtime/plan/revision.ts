/**
 * A runtime ignores the fields that it does not know, so it could send a request without its signature. Each module
 * therefore states this number, and refuses a runtime with a lower one. Raise it when a plan can say something new.
 */
export const PLAN_REVISION: number = 4;
