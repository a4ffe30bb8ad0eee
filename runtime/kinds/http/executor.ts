import type { CallContext } from "../../context/call-context.js";
import type { Executor, PreparedCall } from "../../context/kind.js";
import { andThen, type Soon } from "../../core/soon.js";
import { withComputed } from "../../jsonata/computed.js";
import { shapeOutput } from "../../jsonata/output.js";
import type { HttpPlan } from "../../plan/project.js";
import type { RenderInput } from "../../templates/template.js";
import { Exchange } from "./exchange.js";
import type { ReadReply } from "./message.js";
import { preparePaged } from "./paging/walk.js";
import { previewRequest } from "./preview.js";
import { readReply } from "./reply.js";
import { renderRequest } from "./request.js";
import { unlessUnread } from "./unread-format.js";

function shaped({ output }: HttpPlan, reply: ReadReply, context: CallContext): Soon<unknown> {
  const result = shapeOutput(output, reply, context);
  const isTextUnasked = typeof reply.body === "string" && output?.transform && !output.format;
  return isTextUnasked ? andThen(result, (value) => unlessUnread(value, reply, output)) : result;
}

function prepare(plan: HttpPlan, context: CallContext, input: RenderInput): Soon<PreparedCall> {
  if (plan.stream || plan.download) return context.host.part(plan.stream ? "stream" : "download")(plan, context, input);
  if (plan.pagination) return preparePaged(plan, plan.pagination, input, context);
  const request = renderRequest(plan, { ...input, env: context.variables ?? input.env }, context.secrets);
  return {
    preview: () => previewRequest(plan, input, context, (shown) => renderRequest(plan, shown, context.secrets)),
    run: () =>
      new Exchange(plan, input, context).perform(request, (reply) =>
        andThen(readReply(plan, reply, context), (subject) => shaped(plan, subject, context)),
      ),
  };
}

async function prepareWithFiles(plan: HttpPlan, context: CallContext): Promise<PreparedCall> {
  const { readUpload } = await import("../../local/upload.js");
  return withComputed(plan, context, (input) => {
    // With the arguments refused nothing will be sent, so no file is opened.
    const readFile: RenderInput["readFile"] = (path, template) =>
      context.isRefused || context.problems.length > 0
        ? new Uint8Array()
        : readUpload(path, template, input, context.host);
    return prepare(plan, context, { ...input, readFile });
  });
}

export const prepareHttp: Executor<HttpPlan> = (plan, context) =>
  plan.readsFiles
    ? prepareWithFiles(plan, context)
    : withComputed(plan, context, (input) => prepare(plan, context, input));
