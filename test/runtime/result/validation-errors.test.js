import { describe, expect, test } from "vitest";
import { expectError, httpTool } from "../../support/runtime.js";

const sent = { title: "Stock count", description: "Count every shelf. ".repeat(40) };
const trace = "at a.b.Controller.create(Controller.java:12)\n".repeat(30);
const byField = (names, error) => Object.fromEntries(names.map((name) => [name, error(name)]));

const SHAPES = {
  "a path as a list": (names) => ({
    detail: names.map((name) => ({ type: "missing", loc: ["body", name], msg: "is required", input: sent })),
  }),
  "a pointer in an object": (names) => ({
    errors: names.map((name) => ({ status: "422", source: { pointer: `/data/${name}` }, detail: "is required" })),
    meta: sent,
  }),
  "a field beside a trace": (names) => ({
    trace,
    message: "Validation failed",
    errors: names.map((field) => ({ codes: [trace], defaultMessage: "is required", field, rejectedValue: sent })),
  }),
  "fields as the only keys": (names) => ({
    ...byField(names, () => ["is required"]),
    title: ["is too long ".repeat(60)],
  }),
  "a message of its own for each field": (names) => ({
    message: sent.description,
    errors: byField(names, (name) => [`The value of ${name} is required for an order of this kind.`]),
  }),
  "an object for each field": (names) => ({
    errors: byField(names, () => ({ name: "ValidatorError", message: "is required", properties: sent })),
  }),
  "nested violations": (names) => ({
    error: {
      code: 400,
      message: trace,
      details: [{ fieldViolations: names.map((field) => ({ field, description: "is required" })) }],
    },
  }),
  "a list beside a title": (names) => ({
    title: "Not valid",
    detail: sent.description,
    "invalid-params": names.map((name) => ({ name, reason: "is required" })),
  }),
  "a bare list": (names) => names.map((name) => ({ received: sent, path: [name, 0], message: "is required" })),
};

describe.each([2, 70])("a long reply that refuses %i fields", (count) => {
  const names = ["stack_name", "value", ...Array.from({ length: count - 2 }, (_, n) => `field_${n}_x`)];

  test.each(Object.keys(SHAPES))("names each, given %s", async (shape) => {
    const { call } = await httpTool({}, { replies: { status: 422, json: SHAPES[shape](names) } });
    await expectError(call(), "http_error", ...names, "is required");
  });
});

describe("a short reply", () => {
  const noise = { request_id: "a".repeat(36), documentation_url: "https://docs.example.com/errors/validation#422" };
  const wordy = "is not one of the values that this account may use for an order of this kind";

  test.each([
    [{ ...noise, message: "Invalid", errors: { email: ["taken"] } }, "email: taken"],
    [{ message: wordy + wordy, errors: [{ ...noise, code: "taken", field: "email" }] }, "email: taken"],
    [{ error: { ...noise, message: "taken", param: "email" } }, "email: taken"],
    [{ ...noise, errors: { email: [wordy], zip: [`${wordy}!`] } }, "email, zip"],
    [{ ...noise, trace, errors: { email: ["taken"] }, message: wordy + wordy }, "email: taken"],
  ])("names the fields at fault under a small budget (case %#)", async (json, said) => {
    const { registry } = await httpTool({ max_result_size_chars: 200 }, { replies: { status: 422, json } });
    const text = await registry.dispatch("t");
    expect(text).toContain(said);
    expect(text.length).toBeLessThanOrEqual(200);
  });

  test.each([
    { error: { code: "gone", message: "It is gone" } },
    { errors: [{ code: "gone", message: "It is gone" }] },
  ])("that blames no field is given once, as it is (case %#)", async (json) => {
    const { call } = await httpTool({}, { replies: { status: 400, json } });
    const { message } = await expectError(call(), "http_error", JSON.stringify(json));
    expect(message.match(/It is gone/g)).toHaveLength(1);
  });
});

test("a secret in a long reply is never cut in half", async () => {
  const API_TOKEN = `hush-${"0123456789".repeat(20)}`;
  const errors = [70, 250, 550].map((length) => ({ field: "a", message: "x".repeat(length) + API_TOKEN }));
  const { call } = await httpTool(
    { requires_env: ["API_TOKEN"] },
    { env: { API_TOKEN }, replies: { status: 400, json: { errors } } },
  );
  expect((await expectError(call(), "http_error", "[redacted]")).message).not.toContain("hush");
});
