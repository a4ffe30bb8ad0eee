import type { Policy } from "../../runtime/core/api.js";
import { canonicalDomain } from "../../runtime/core/domains.js";
import { isPlainPath } from "../../runtime/local/settings.js";
import type { Report } from "../diagnostics/reporter.js";
import { entryOf, field, flagOf, type Node, namesOf, numberOf, scalarsOf, textOf } from "../source/nodes.js";
import { quantityOf } from "./literals/quantities.js";

function lowerDomains(node: Node | undefined, report: Report): string[] | undefined {
  for (const domain of scalarsOf(node)) {
    if (canonicalDomain(domain.spelling)) continue;
    report(
      "invalid_value",
      domain,
      `"${domain.spelling}" is not a domain.`,
      "Write a bare host such as example.com, with no scheme, port or path. It covers its subdomains.",
    );
  }
  return namesOf(node);
}

/** An empty list is a statement too: it allows nothing. */
const listOf = (node: Node | undefined) => node && (namesOf(node) ?? []);

function lowerPaths(node: Node | undefined, report: Report): string[] | undefined {
  for (const path of scalarsOf(node).filter(({ spelling }) => !isPlainPath(spelling))) {
    report(
      "invalid_value",
      path,
      "A path in the policy is taken as it is: it holds neither patterns nor variables.",
      "Name the file or folder itself. It may start with ~/, or be relative to the working directory.",
    );
  }
  return listOf(node);
}

/** Hermes Agent calls it `tools`. */
export function policyOf(root: Node | undefined, report: Report): Node | undefined {
  const [policy, tools] = [entryOf(root, "policy"), entryOf(root, "tools")];
  if (policy && tools)
    report(
      "conflicting_keys",
      tools.key,
      '"tools" is another spelling of "policy", and this file has both.',
      "Move all the settings under one of them.",
    );
  return (policy ?? tools)?.value;
}

export function lowerPolicy(node: Node | undefined, report: Report): Policy | undefined {
  const [web, files, code] = ["web", "filesystem", "code_execution"].map((key) => field(node, key));
  return (
    node && {
      web: web && {
        rate_limit: numberOf(field(web, "rate_limit")),
        blocked_domains: lowerDomains(field(web, "blocked_domains"), report),
        allowed_domains: lowerDomains(field(web, "allowed_domains"), report),
        user_agent: textOf(field(web, "user_agent")),
        allow_private_hosts: flagOf(field(web, "allow_private_hosts")),
        max_connections: numberOf(field(web, "max_connections")),
      },
      filesystem: files && {
        allowed_paths: lowerPaths(field(files, "allowed_paths"), report),
        denied_paths: lowerPaths(field(files, "denied_paths"), report),
        allow_delete: flagOf(field(files, "allow_delete")),
        max_file_size: quantityOf(field(files, "max_file_size")),
      },
      sandbox: flagOf(field(node, "sandbox")),
      sandbox_type: textOf(field(node, "sandbox_type")) as Policy["sandbox_type"],
      sandbox_image: textOf(field(node, "sandbox_image")),
      code_execution: code && {
        max_time: quantityOf(field(code, "max_time")),
        max_memory: quantityOf(field(code, "max_memory")),
        allowed_languages: listOf(field(code, "allowed_languages")),
        network_access: flagOf(field(code, "network_access")),
      },
    }
  );
}
